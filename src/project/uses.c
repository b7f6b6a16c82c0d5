#include "project/uses.h"

#include <stdint.h>

/* Split once, since a large project asks about every #include. */
static const struct rows *patterns_of(enum use_column column)
{
	static struct rows split[USE_PACKAGE + 1];
	const struct rows *table = asset_table("uses");
	for (size_t i = split[column].count; i < table->count; i++)
		strlist_words(array_push(&split[column]), row_field(&table->items[i], column), " ");
	return &split[column];
}

const char *part_used_by(enum use_column column, const char *name)
{
	const struct rows *patterns = patterns_of(column);
	for (size_t i = 0; i < patterns->count; i++)
		strlist_each (pattern, &patterns->items[i])
			if (*pattern == *name && *name != '-' && str_fits(pattern, name))
				return asset_table("uses")->items[i].items[USE_PART];
	return NULL;
}

const char *part_title(const char *part)
{
	const struct strlist *row = rows_find(asset_table("uses"), part);
	return row ? row_field(row, USE_TITLE) : part;
}

bool is_static_link(const char *name)
{
	const char *part = part_used_by(USE_LINKS, name);
	return strstr(name, "_static") && part &&
	       str_has_word("cublas cufft curand cusolver cusparse nvjitlink nvrtc npp nvjpeg",
	                    part);
}

const struct api_change *api_change_of(const char *name, size_t length)
{
	static struct {
		struct api_change *items;
		size_t count;
		uint64_t lengths[128]; /* by first character, a bit for each length that occurs */
	} changes;
	const struct rows *table = changes.count ? NULL : asset_table("apis");
	for (size_t i = 0; table && i < table->count; i++) {
		const struct strlist *row = &table->items[i];
		*array_push(&changes) =
		        (struct api_change){ row->items[0], str_eq(row->items[1], "removed"),
			                     row->items[2] };
		changes.lengths[*row->items[0] & 127] |= UINT64_C(1) << strlen(row->items[0]);
	}
	if (length >= 64 || !(changes.lengths[*name & 127] >> length & 1))
		return NULL;
	array_each (change, &changes)
		if (strncmp(change->name, name, length) == 0 && !change->name[length])
			return change;
	return NULL;
}

struct spec api_releases(const struct api_change *change)
{
	auto_free char *text = xasprintf("%s%s", change->removed ? "<" : ">=", change->release);
	return spec_of(text);
}

const char *framework_use(enum framework_kind kind, enum framework_use_column column)
{
	static const struct strlist *rows[FRAMEWORK_KINDS];
	if (!rows[kind])
		rows[kind] = rows_find(asset_table("framework_uses"), framework_package(kind));
	const char *field = row_field(rows[kind], column);
	return str_eq(field, "-") ? "" : field;
}
