#include "select/catalog.h"

#include <strings.h>

static const char *const profile_names[] = { "", "minimal", "default", "full", "" };

enum profile profile_of(const char *word)
{
	for (enum profile profile = PROFILE_MINIMAL; word && profile <= PROFILE_FULL; profile++)
		if (strcasecmp(word, profile_names[profile]) == 0)
			return profile;
	return PROFILE_UNSET;
}

const char *profile_name(enum profile profile)
{
	return profile_names[profile];
}

static const struct strlist *matching(const char *table, size_t column, const char *text)
{
	const struct rows *rows = asset_table(table);
	array_each (row, rows)
		if (!str_eq(text, "-") && str_matches(row_field(row, column), text))
			return row;
	return NULL;
}

const struct strlist *part_matching(enum part_column column, const char *text)
{
	return matching("parts", column, text);
}

const struct strlist *library_matching(enum library_column column, const char *text)
{
	return matching("libraries", column, text);
}

enum profile part_profile(const struct strlist *part)
{
	enum profile profile = profile_of(row_field(part, PART_PROFILE));
	return profile == PROFILE_UNSET ? PROFILE_NONE : profile;
}

const char *library_field(const char *library, enum library_column column)
{
	const char *field = row_field(rows_find(asset_table("libraries"), library), column);
	return str_eq(field, "-") ? NULL : field;
}

bool is_library(const char *name)
{
	return rows_find(asset_table("libraries"), name) != NULL;
}

const char *part_of_package(const char *package)
{
	const struct strlist *row = part_matching(PART_KEEP, package);
	if (!row)
		row = library_matching(LIBRARY_KEEP, package);
	return row ? row->items[0] : NULL;
}

bool part_is_in(const char *part, struct version release)
{
	const struct strlist *row = rows_find(asset_table("parts"), part);
	if (!row || str_eq(row_field(row, PART_RELEASES), "-"))
		return true;
	struct spec releases = spec_of(row_field(row, PART_RELEASES));
	return spec_matches(&releases, release);
}

static const char *direct_needs(const char *name)
{
	const struct strlist *row = rows_find(asset_table("parts"), name);
	if (is_library(name))
		return library_field(name, LIBRARY_NEEDS);
	return row && !str_eq(row_field(row, PART_NEEDS), "-") ? row_field(row, PART_NEEDS) : NULL;
}

void parts_needed_by(const char *name, struct version release, struct strlist *parts)
{
	auto_strlist queue = { 0 };
	strlist_words(&queue, direct_needs(name), " ");
	for (size_t i = 0; i < queue.count; i++) {
		if (part_is_in(queue.items[i], release))
			strlist_add_once(parts, queue.items[i]);
		strlist_words(&queue, direct_needs(queue.items[i]), " ");
	}
}
