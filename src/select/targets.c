#include "select/targets.h"

#include "base/rows.h"

enum {
	COLUMN_TARGETS = 5,
	OLDEST_KNOWN = 30,
};

static struct version minor_of(const char *release)
{
	struct version version = version_of(release);
	return (struct version){ { version.part[0], version.part[1] }, 2 };
}

struct target_span target_span(int sm, char suffix)
{
	const struct rows *table = asset_table("releases");
	auto_free char *word = xasprintf("%d", sm);
	struct target_span span = { 0 };
	bool seen = sm < OLDEST_KNOWN;
	array_each (row, table) {
		const char *targets = row_field(row, COLUMN_TARGETS);
		bool has = str_has_word(targets, word);
		if (has && !seen && row != table->items)
			span.added = minor_of(row->items[0]);
		if (!has && seen && !span.dropped.count && !str_eq(targets, "-"))
			span.dropped = minor_of(row->items[0]);
		seen = seen || has;
	}
	struct version first_with_suffix = version_of(suffix == 'f' ? "12.9" : "12.0");
	if (suffix && seen && version_compare(span.added, first_with_suffix) < 0)
		span.added = first_with_suffix;
	return span;
}
