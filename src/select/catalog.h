/* catalog.h - the parts of a toolkit and the libraries that can be added to one, from
 * share/tables/parts.tsv and libraries.tsv. Every result is borrowed and lives for ever. */
#pragma once

#include "base/rows.h"
#include "base/version.h"

/* Each profile includes those before it. */
enum profile {
	PROFILE_UNSET,
	PROFILE_MINIMAL,
	PROFILE_DEFAULT,
	PROFILE_FULL,
	PROFILE_NONE, /* of a part that no profile has; a request for it gets every part */
};

enum part_column {
	PART_NAME,
	PART_PROFILE,
	PART_MANIFEST,
	PART_ASK,
	PART_KEEP,
	PART_PROGRAMS,
	PART_MARKER,
	PART_ALWAYS,
	PART_NEEDS,
	PART_RELEASES,
};

enum library_column {
	LIBRARY_NAME,
	LIBRARY_TITLE,
	LIBRARY_PRODUCT,
	LIBRARY_COMPONENT,
	LIBRARY_ASK,
	LIBRARY_KEEP,
	LIBRARY_FILE,
	LIBRARY_REBUILT,
	LIBRARY_NEEDS,
};

/* PROFILE_UNSET for any other word. */
enum profile profile_of(const char *word);
const char *profile_name(enum profile profile);

/* The first row whose patterns in that column match text, or NULL. */
const struct strlist *part_matching(enum part_column column, const char *text);
const struct strlist *library_matching(enum library_column column, const char *text);

enum profile part_profile(const struct strlist *part);
/* A column of a library that is known to exist; NULL where the table has "-". */
const char *library_field(const char *library, enum library_column column);

bool is_library(const char *name);
/* The part or library whose files a conda package holds, or NULL. */
const char *part_of_package(const char *package);

/* Adds the parts that a part or library needs, and those that they need, as far as the release has
 * them. */
void parts_needed_by(const char *name, struct version release, struct strlist *parts);
/* False only where the table knows that the release lacks it. */
bool part_is_in(const char *part, struct version release);
