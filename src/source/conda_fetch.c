#include "source/conda_fetch.h"

#include "base/fs.h"
#include "base/report.h"
#include "base/workers.h"
#include "machine/host.h"
#include "source/conda_client.h"
#include "source/conda_import.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
	MOST_WORKERS = 6
};

char *conda_archive_in(const char *dir, const struct component *package)
{
	auto_free char *stem = conda_package_dir(dir, package);
	auto_free char *path = xasprintf("%s.conda", stem);
	if (!path_exists(path))
		str_replace(&path, xasprintf("%s.tar.bz2", stem));
	return path_exists(path) ? str_steal(&path) : NULL;
}

static void add_package_dirs_below(const char *dir, struct strlist *dirs)
{
	auto_strlist below = { 0 };
	if (str_matches("noarch linux-64 linux-aarch64 linux-ppc64le", path_base(dir))) {
		strlist_add(dirs, dir);
		return;
	}
	path_glob(dir, "*", &below);
	strlist_each (inner, &below)
		if (path_is_real_dir(inner))
			add_package_dirs_below(inner, dirs);
}

/* The directories of a cache that hold packages: its top or, with a recent mamba, one for each
 * channel's address. */
static void list_package_dirs(const char *cache, struct strlist *dirs)
{
	auto_strlist schemes = { 0 };
	strlist_add(dirs, cache);
	strlist_words(&schemes, "https http file", " ");
	strlist_each (scheme, &schemes) {
		auto_free char *dir = path_join(cache, scheme);
		add_package_dirs_below(dir, dirs);
	}
}

/* The directory of the cache that has the package unpacked; else the cache's top. */
static char *dir_holding(const char *cache, const struct component *package)
{
	auto_strlist dirs = { 0 };
	list_package_dirs(cache, &dirs);
	strlist_each (package_dir, &dirs) {
		auto_free char *dir = conda_package_dir(package_dir, package);
		if (path_is_dir(dir))
			return xstrdup(package_dir);
	}
	return xstrdup(cache);
}

struct watch {
	const char *cache;
	uint64_t total;
	atomic_bool done;
};

/* The client prints nothing that could be relied on, so its downloads are measured. */
static void *watch_downloads(void *context)
{
	struct watch *watch = context;
	for (; !watch->done; usleep(20000)) {
		auto_strlist files = { 0 };
		struct progress progress = { .total = watch->total };
		auto_strlist dirs = { 0 };
		list_package_dirs(watch->cache, &dirs);
		strlist_each (package_dir, &dirs)
			path_glob(package_dir, "*", &files);
		strlist_each (file, &files) {
			struct stat st;
			if (stat(file, &st) == 0 && S_ISREG(st.st_mode))
				progress.unpacked += (uint64_t)st.st_size;
		}
		if (progress.unpacked > progress.total)
			progress.unpacked = progress.total;
		report_progress(&progress);
	}
	return NULL;
}

/* The channel's index, and any archive that the user has, need not be downloaded again. */
static bool lend_from(const char *users, const char *own, const struct components *packages,
                      struct error *err)
{
	auto_strlist paths = { 0 };
	strlist_take(&paths, path_join(users, "cache"));
	auto_strlist dirs = { 0 };
	list_package_dirs(users, &dirs);
	strlist_each (package_dir, &dirs)
		array_each (package, packages) {
			char *archive = conda_archive_in(package_dir, package);
			if (archive)
				strlist_take(&paths, archive);
		}
	strlist_each (path, &paths) {
		auto_free char *link = path_join(own, path_within(path, users));
		auto_free char *dir = path_parent(link);
		if (!path_exists(path) || path_is_taken(link))
			continue;
		if (!fs_mkdirs(dir, err) || !fs_symlink(path, link, err))
			return false;
	}
	return true;
}

static bool download(const struct settings *settings, const struct components *packages,
                     const struct strlist *caches, const char *own, struct error *err)
{
	auto_strlist specs = { 0 };
	struct watch watch = { .cache = own };
	array_each (package, packages) {
		strlist_add_once(&specs, package->location);
		watch.total += package->size;
	}
	if (!fs_mkdirs(own, err))
		return false;
	strlist_each (cache, caches)
		if (!lend_from(cache, own, packages, err))
			return false;
	struct workers watcher = { 0 };
	bool watched = watch.total && workers_add(&watcher, watch_downloads, &watch);
	bool done = conda_extract(settings, &specs, own, err);
	watch.done = true;
	workers_join(&watcher);
	if (watched)
		report_progress(&(struct progress){ done ? watch.total : 0, watch.total, true });
	return done || error_as(err, ERROR_FAILED);
}

struct copying {
	struct conda_import *items;
	size_t count;
	const struct strlist *dirs;
	atomic_size_t next;
};

static void *copy_cached(void *context)
{
	struct copying *copying = context;
	for (size_t i; (i = copying->next++) < copying->count;) {
		struct conda_import *import = &copying->items[i];
		strlist_each (package_dir, copying->dirs) {
			/* A package that cannot be taken from any cache is downloaded instead. */
			auto_error unusable = { 0 };
			if (!import->done &&
			    !conda_import_from(import, package_dir, false, &unusable))
				fs_try_remove(import->stage);
		}
	}
	return NULL;
}

static void copy_side_by_side(struct copying *copying, int jobs)
{
	struct workers helpers = { 0 };
	for (int i = 1; i < jobs && i <= MOST_WORKERS; i++)
		if (!workers_add(&helpers, copy_cached, copying))
			break;
	copy_cached(copying);
	workers_join(&helpers);
}

static int larger_first(const void *a, const void *b)
{
	uint64_t first = ((const struct conda_import *)a)->package->size;
	uint64_t second = ((const struct conda_import *)b)->package->size;
	return (first < second) - (first > second);
}

bool conda_fetch(struct store *store, struct components *components, package_filter *stored_name,
                 struct error *err)
{
	auto_strlist caches = { 0 };
	auto_strlist stages = { 0 };
	auto_free struct conda_import *imports = xcalloc(components->count, sizeof(*imports));
	for (size_t i = 0; i < components->count; i++) {
		strlist_take(&stages, store_stage(store));
		imports[i] = (struct conda_import){ &components->items[i], stored_name,
			                            stages.items[i], false };
	}
	qsort(imports, components->count, sizeof(*imports), larger_first);
	conda_caches(store->settings, &caches);
	auto_strlist dirs = { 0 };
	strlist_each (cache, &caches)
		list_package_dirs(cache, &dirs);
	struct copying copying = { imports, components->count, &dirs, 0 };
	copy_side_by_side(&copying, host_jobs(store->settings));

	auto_components missing = { 0 };
	auto_free char *own = store_stage(store);
	array_each (import, &copying)
		if (!import->done)
			components_add(&missing, import->package);
	if (missing.count && !download(store->settings, &missing, &caches, own, err))
		return false;
	array_each (import, &copying) {
		auto_free char *package_dir =
		        import->done ? NULL : dir_holding(own, import->package);
		if (package_dir && !conda_import_from(import, package_dir, true, err))
			return error_wrap(err, "cannot store '%s'", import->package->name);
	}

	auto_strlist digests = { 0 };
	array_each (component, components)
		strlist_add(&digests, component->sha256);
	return fs_remove(own, err) && store_publish(store, &stages, &digests, err);
}

static bool copy_archive(const char *from, const struct component *package, const char *dir,
                         struct error *err)
{
	auto_free char *package_dir = dir_holding(from, package);
	auto_free char *archive = conda_archive_in(package_dir, package);
	if (!archive)
		return error_set(err, "the conda client left no archive of %s", package->name);
	auto_free char *copy = path_join(from, "copy");
	auto_free char *path = path_join(dir, path_base(archive));
	if (!fs_copy(archive, AT_FDCWD, copy, 0644))
		return error_errno(err, "cannot write '%s'", path);
	return fs_sync(dir, err) && fs_rename(copy, path, err);
}

bool conda_fetch_archives(const struct settings *settings, const struct components *packages,
                          const char *dir, struct error *err)
{
	auto_strlist caches = { 0 };
	auto_free char *name = path_join(dir, "packages");
	auto_free char *own = fs_temporary_name(name);
	conda_caches(settings, &caches);
	bool done = download(settings, packages, &caches, own, err);
	array_each (package, packages)
		done = done && copy_archive(own, package, dir, err);
	fs_try_remove(own);
	return done;
}
