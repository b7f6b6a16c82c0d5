/* component.h - one archive or package: the unit that sources list and the store keeps. */
#pragma once

#include "base/rows.h"
#include "select/sources.h"

/* Values of `part` beside those of the catalog. */
#define PART_RUNFILE "runfile"
#define PART_GCC "gcc"

/* The static math libraries. Only conda has packages for them: other sources' parts include their
 * own. */
#define PART_STATIC "static"

enum archive_format {
	ARCHIVE_TAR, /* with one top directory, and compressed in any way */
	ARCHIVE_RUNFILE,
	ARCHIVE_CONDA,
	ARCHIVE_PACKAGE, /* a .deb or an .rpm */
};

struct component {
	char *name;    /* its key in a manifest, or its package's name */
	char *version; /* for conda, with "+BUILD" */
	char *sha256;  /* NULL until fetched, if the source publishes none */
	char *part;    /* the part or library that it belongs to */
	enum source_id source;
	enum archive_format format;
	/* A path below the mirror; or an address from our own tables, or the user's file. */
	char *location;
	char *license;
	uint64_t size; /* to download; 0 if unknown */
};

struct components {
	struct component *items;
	size_t count;
};
#define auto_components CLEANUP(components_release) struct components

/* Copies the strings. The result is borrowed, and valid until the next addition. */
struct component *components_add(struct components *list, const struct component *component);
void components_append(struct components *list, const struct components *other);
struct component *components_find(const struct components *list, const char *name);
void components_release(struct components *list);

bool component_is_library(const struct component *component);

/* Whether it is a file of the user's, for which nothing is contacted. */
bool component_is_local(const struct component *component);
/* Whether the list has one of that name and build. A digest that is not known yet counts as equal.
 */
bool components_include(const struct components *list, const struct component *wanted);
/* Adds those of one part or library. */
void components_of_part(struct components *list, const struct components *from, const char *part);
void components_sort(struct components *list);
