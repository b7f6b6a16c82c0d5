/* uses.h - from the names that sources and build files use to parts, libraries and limits, by the
 * tables uses.tsv, apis.tsv and framework_uses.tsv. Every result is borrowed and lives for ever. */
#pragma once

#include "project/frameworks.h"

enum use_column {
	USE_PART,
	USE_TITLE,
	USE_HEADERS,
	USE_LINKS,
	USE_PACKAGE,
};

/* The part or library whose patterns in that column match the name, or NULL. */
const char *part_used_by(enum use_column column, const char *name);
/* "cuBLAS" for cublas; the name itself for one that the table lacks. */
const char *part_title(const char *part);
/* Whether a link name is that of a static math library. */
bool is_static_link(const char *name);

struct api_change {
	const char *name;
	bool removed; /* else added */
	const char *release;
};
/* NULL for a name that every release has. */
const struct api_change *api_change_of(const char *name, size_t length);
/* The releases that have it. */
struct spec api_releases(const struct api_change *change);

enum framework_use_column {
	FRAMEWORK_HEADERS = 1,
	FRAMEWORK_WORDS,
	FRAMEWORK_TO_BUILD,
	FRAMEWORK_TO_RUN,
};
/* Blank-separated; "" for none. */
const char *framework_use(enum framework_kind kind, enum framework_use_column column);
