/* component.h - one archive or package: the unit that sources list and the store keeps. */
#pragma once

#include "base/rows.h"

/* Values of `part` beside those of the catalog. */
#define PART_RUNFILE "runfile"
#define PART_GCC "gcc"

struct component {
	char *name;    /* its key in a manifest, or its package's name */
	char *version; /* for conda, with "+BUILD" */
	char *sha256;  /* NULL until fetched, if the source publishes none */
	char *part;    /* the part or library that it belongs to */
	char *source;  /* nvidia, conda or file */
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

/* As the "component" rows of a record. */
void components_write(struct strbuf *text, const struct components *list);
void components_read(struct components *list, const struct rows *record);
