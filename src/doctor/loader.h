/* loader.h - where ld.so would find each library that a file needs. `ldd` may run the file's own
 * interpreter, so the search is repeated here, on files that are only read. */
#pragma once

#include "machine/binary.h"

struct loaded {
	char *name;           /* as it is asked for; for the file itself, its path */
	struct binary binary; /* its path is NULL if it is not found */
	const char *through;  /* such as "RUNPATH"; NULL if it is not found */
	size_t parent;        /* the index of the first file that asks for it */
};

/* The file itself comes first, then the libraries in the order of loading. */
struct link_map {
	struct loaded *items;
	size_t count;
};
#define auto_link_map CLEANUP(link_map_release) struct link_map

/* GPU code is read for all but CUDA's own libraries. */
bool link_map_make(struct link_map *map, const char *path, const struct strlist *env,
                   const char *system_root, struct error *err);
void link_map_release(struct link_map *map);

/* Adds the paths that the content of an ld.so.cache has for a library. */
void loader_cache_find(const struct strbuf *cache, const char *name, struct strlist *paths);
