/* collect.h - removing toolkits, and finding what no toolkit uses. */
#pragma once

#include "store/store.h"

struct garbage {
	struct strlist paths;
	struct strlist host_dirs; /* those of the paths that are such */
	uint64_t bytes;           /* that removing them frees */
};
#define auto_garbage CLEANUP(garbage_release) struct garbage

/* Stored components that no toolkit or compiler was made from, kept downloads, and what hosts
 * remember of toolkits that are gone, or have not used for a month. */
bool garbage_find(struct garbage *garbage, const struct settings *settings, struct error *err);
bool garbage_remove(struct store *store, const struct garbage *garbage, struct error *err);
void garbage_release(struct garbage *garbage);

/* Removes ROOT/versions/NAME, its environment file and its verdicts. The store keeps its
 * components until they are collected. */
bool remove_toolkit(struct store *store, const char *name, struct error *err);
