#include "doctor/loader.h"

#include "base/environ.h"
#include "base/fs.h"
#include "machine/homes.h"
#include "machine/members.h"

enum {
	MOST_LIBRARIES = 4096,
	CACHE_HEADER_SIZE = 48,
};

struct cache_entry {
	uint32_t flags, name, path, unused;
	uint64_t hardware;
};

struct search {
	struct link_map *map;
	const struct strlist *env;
	const char *system_root;
	struct strbuf cache;
};

/* The loader passes over a file for another processor. */
static bool try_file(const struct search *search, struct loaded *library, const char *path,
                     const char *through)
{
	if (binary_try_read(&library->binary, path, !cuda_library(library->name)) &&
	    library->binary.machine == search->map->items[0].binary.machine) {
		library->through = through;
		return true;
	}
	binary_release(&library->binary);
	return false;
}

/* `owner` is the file whose directory $ORIGIN stands for. */
static bool try_list(const struct search *search, struct loaded *library, const char *list,
                     const struct loaded *owner, const char *through)
{
	auto_free char *real = owner == search->map->items ? path_resolve(owner->binary.path)
	                                                   : xstrdup(owner->binary.path);
	auto_free char *origin = path_parent(real);
	auto_strlist dirs = { 0 };
	strlist_split(&dirs, list, ':');
	strlist_each (dir, &dirs) {
		auto_free char *plain = str_substitute(str_or(dir, "."), "${ORIGIN}", "$ORIGIN");
		auto_free char *expanded = str_substitute(plain, "$ORIGIN", origin);
		auto_free char *path = path_join(expanded, library->name);
		if (try_file(search, library, path, through))
			return true;
	}
	return false;
}

void loader_cache_find(const struct strbuf *cache, const char *name, struct strlist *paths)
{
	/* Before glibc 2.32, a table in an older format comes first. */
	static const char magic[] = "glibc-ld.so.cache1.1";
	const char *all = strbuf_text(cache);
	const char *start = memmem(all, cache->length, magic, strlen(magic));
	size_t size = start ? cache->length - (size_t)(start - all) : 0;
	uint32_t count = 0;
	if (size < CACHE_HEADER_SIZE)
		return;
	memcpy(&count, start + strlen(magic), sizeof(count));
	for (size_t i = 0; i < count && i < (size - CACHE_HEADER_SIZE) / sizeof(struct cache_entry);
	     i++) {
		struct cache_entry entry;
		memcpy(&entry, start + CACHE_HEADER_SIZE + i * sizeof(entry), sizeof(entry));
		if (entry.name < size && entry.path < size && !entry.hardware &&
		    str_eq(start + entry.name, name))
			strlist_add(paths, start + entry.path);
	}
}

static bool try_cache(const struct search *search, struct loaded *library)
{
	auto_strlist paths = { 0 };
	loader_cache_find(&search->cache, library->name, &paths);
	strlist_each (path, &paths)
		if (try_file(search, library, path, "ld.so.cache"))
			return true;
	return false;
}

static bool try_preloaded(const struct search *search, struct loaded *library)
{
	auto_strlist paths = { 0 };
	strlist_words(&paths, env_get(search->env, "LD_PRELOAD"), ": ");
	strlist_each (path, &paths) {
		/* The loader goes by its soname, which the real file's name begins with. */
		auto_free char *real = path_resolve(path);
		const char *rest = str_after(path_base(real), library->name);
		if (strchr(path, '/') && rest && (!*rest || *rest == '.') &&
		    try_file(search, library, path, "LD_PRELOAD"))
			return true;
	}
	return false;
}

/* RPATH is inherited from every file up the chain, unless the one that asks has a RUNPATH. */
static bool try_rpaths(const struct search *search, struct loaded *library)
{
	const struct loaded *files = search->map->items;
	if (files[library->parent].binary.runpath)
		return false;
	for (const struct loaded *owner = &files[library->parent];; owner = &files[owner->parent]) {
		if (!owner->binary.runpath &&
		    try_list(search, library, owner->binary.rpath, owner, "RPATH"))
			return true;
		if (owner == files)
			return false;
	}
}

static bool try_system(const struct search *search, struct loaded *library)
{
	static const char *const places[] = {
		"lib/*-linux-gnu", "usr/lib/*-linux-gnu", "lib64", "usr/lib64", "lib", "usr/lib"
	};
	auto_strlist dirs = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		path_glob(search->system_root, places[i], &dirs);
	auto_free char *list = strlist_join(&dirs, ":");
	return try_list(search, library, list, search->map->items, "system directory");
}

static bool find(const struct search *search, struct loaded *library)
{
	const struct loaded *asker = &search->map->items[library->parent];
	if (strchr(library->name, '/'))
		return try_file(search, library, library->name, "its path");
	return try_preloaded(search, library) || try_rpaths(search, library) ||
	       try_list(search, library, env_get(search->env, "LD_LIBRARY_PATH"),
	                search->map->items, "LD_LIBRARY_PATH") ||
	       try_list(search, library, asker->binary.runpath, asker, "RUNPATH") ||
	       try_cache(search, library) || try_system(search, library);
}

static bool is_listed(const struct link_map *map, const char *name)
{
	array_each (library, map)
		if (str_eq(library->name, name))
			return true;
	return false;
}

bool link_map_make(struct link_map *map, const char *path, const struct strlist *env,
                   const char *system_root, struct error *err)
{
	struct loaded *top = array_push(map);
	top->name = xstrdup(path);
	if (is_static_library(path))
		return static_library_read(&top->binary, path, err);
	if (!binary_read(&top->binary, path, true, err))
		return false;
	if (!top->binary.loadable)
		return true;

	struct search search = { .map = map, .env = env, .system_root = system_root };
	auto_free char *cache = path_join(system_root, "etc/ld.so.cache");
	fs_try_read(cache, 64 << 20, &search.cache);
	for (size_t i = 0; i < map->count; i++) {
		struct strlist needed = map->items[i].binary.needed; /* The array may move. */
		strlist_each (name, &needed) {
			if (is_listed(map, name) || map->count >= MOST_LIBRARIES)
				continue;
			struct loaded library = { .name = xstrdup(name), .parent = i };
			find(&search, &library);
			*array_push(map) = library;
		}
	}
	strbuf_release(&search.cache);
	return true;
}

void link_map_release(struct link_map *map)
{
	array_each (library, map) {
		free(library->name);
		binary_release(&library->binary);
	}
	free(map->items);
	*map = (struct link_map){ 0 };
}
