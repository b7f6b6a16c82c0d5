#include "store/store.h"

#include "base/fs.h"
#include "base/lock.h"
#include "select/root.h"
#include "store/share.h"

#include <errno.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

/* Archives state no unpacked size. Math libraries grow about 2.1 times, and the compiler 4. */
enum {
	UNPACKED_FACTOR = 3
};

/* What the name of a tree starts with while it is being replaced. */
#define REPLACED_PREFIX ".replaced-"
/* A name that no user has. */
#define STAGING ".cudaenv-staging"

static void sweep(const char *root)
{
	auto_free char *staging = path_join(root, STAGING);
	fs_try_remove(staging);
}

/* Finishes or undoes a replacement that took two renames and was cut short. */
static bool recover(const char *root, struct error *err)
{
	auto_strlist left = { 0 };
	path_glob(root, "versions/" REPLACED_PREFIX "*", &left);
	path_glob(root, "compilers/" REPLACED_PREFIX "*", &left);
	strlist_each (old_tree, &left) {
		auto_free char *dir = path_parent(old_tree);
		auto_free char *path =
		        path_join(dir, path_base(old_tree) + strlen(REPLACED_PREFIX));
		if (!root_is_our_tree(old_tree))
			continue;
		if (!(path_exists(path) ? fs_remove(old_tree, err)
		                        : fs_rename(old_tree, path, err)))
			return false;
		root_touch(root);
	}
	return true;
}

bool store_open(struct store *store, const struct settings *settings, const char *purpose,
                struct error *err)
{
	umask(022); /* Others may be given this root to read. */
	auto_free char *path = path_join(settings->root, "lock");
	if (!root_create(settings->root, err))
		return false;
	int lock = lock_take(path, purpose, store->wait_seconds, err);
	if (lock < 0)
		return false;
	*store = (struct store){ .settings = settings, .lock = lock };
	sweep(settings->root);
	return recover(settings->root, err);
}

void store_close(struct store *store)
{
	if (!store->settings)
		return;
	sweep(store->settings->root);
	close(store->lock);
	store->settings = NULL;
}

char *store_scratch(const struct settings *settings, const char *name)
{
	return xasprintf("%s/" STAGING "/%s", settings->root, name);
}

char *store_stage(struct store *store)
{
	/* Made here, before any thread: one that found it half made would not inherit its owner. If
	 * that fails, making the stage itself fails in the same way, and says so. */
	auto_error ignored = { 0 };
	auto_free char *staging = path_join(store->settings->root, STAGING);
	fs_mkdirs(staging, &ignored);
	/* On NFS, files that are still open elsewhere can keep an old stage from being swept. */
	auto_free char *unique = str_unique();
	return store_scratch(store->settings, unique);
}

static char *find_in(const char *root, const char *sha256)
{
	auto_free char *dir = xasprintf("%s/store/%s", root, sha256);
	return path_has(dir, STORE_INDEX) ? str_steal(&dir) : NULL;
}

char *store_find(const struct settings *settings, const char *sha256)
{
	char *dir = sha256 ? find_in(settings->root, sha256) : NULL;
	strlist_each (root, &settings->shared_roots)
		if (sha256 && !dir && root_is_readable(root))
			dir = find_in(root, sha256);
	return dir;
}

bool store_start(struct tree *tree, const char *stage, struct error *err)
{
	auto_free char *dir = path_join(stage, STORE_TREE);
	return tree_create(tree, dir, err);
}

bool store_seal(struct tree *tree, struct error *err)
{
	auto_free char *stage = path_parent(tree->dir);
	auto_free char *path = path_join(stage, STORE_INDEX);
	auto_free char *text = index_text(&tree->index);
	auto_close int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	return (fd >= 0 && fs_write_all(fd, text, strlen(text))) ||
	       error_errno(err, "cannot write '%s'", path);
}

bool store_publish(struct store *store, const struct strlist *stages, const struct strlist *digests,
                   struct error *err)
{
	auto_free char *dir = path_join(store->settings->root, "store");
	share_with_store(dir, stages);
	if (stages->count && (!fs_mkdirs(dir, err) || !fs_sync(dir, err)))
		return false;
	for (size_t i = 0; i < stages->count; i++) {
		auto_free char *path = path_join(dir, digests->items[i]);
		if (!store_discard(store, path, err) || !fs_rename(stages->items[i], path, err))
			return false;
	}
	return true;
}

/* glibc has renameat2() only from 2.28, and the portable build is for 2.17. */
static bool exchange(const char *a, const char *b)
{
#ifdef RENAME_EXCHANGE
	return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) == 0;
#else
	return syscall(SYS_renameat2, AT_FDCWD, a, AT_FDCWD, b, 2) == 0;
#endif
}

bool store_replace(struct store *store, const char *stage, const char *path, struct error *err)
{
	auto_free char *dir = path_parent(path);
	if (!fs_mkdirs(dir, err) || (!store->is_scratch && !fs_sync(dir, err)))
		return false;
	if (!path_is_taken(path))
		return fs_rename(stage, path, err);
	if (!root_is_our_tree(path))
		return root_refuse(path, err);
	if (exchange(stage, path))
		return fs_sync(dir, err);
	if (errno != EINVAL && errno != ENOSYS)
		return error_errno(err, "cannot replace '%s'", path);

	/* NFS cannot exchange. Between these two renames the toolkit is absent, but never partial.
	 */
	auto_free char *old_tree = xasprintf("%s/" REPLACED_PREFIX "%s", dir, path_base(path));
	if (!fs_rename(path, old_tree, err))
		return false;
	if (fs_rename(stage, path, err))
		return store_discard(store, old_tree, err);
	rename(old_tree, path);
	return false;
}

bool store_discard(struct store *store, const char *path, struct error *err)
{
	struct stat st;
	if (lstat(path, &st) != 0)
		return true;
	/* Renamed to the stage itself, which needs no new directory on a full disk. */
	auto_free char *staging = path_join(store->settings->root, STAGING);
	auto_free char *stage = path_exists(staging) ? store_stage(store) : xstrdup(staging);
	if (rename(path, stage) != 0)
		return error_errno(err, "cannot remove '%s'", path);
	fs_try_remove(stage); /* What stays is swept with the other stages. */
	return true;
}

char *store_download_path(const struct settings *settings, const struct component *component)
{
	auto_free char *name = component->sha256 ? xstrdup(component->sha256)
	                                         : str_fingerprint(component->location);
	/* The first release kept it under the digest alone. */
	auto_free char *bare = xasprintf("%s/downloads/%s", settings->root, name);
	return component->sha256 && path_exists(bare) ? str_steal(&bare)
	                                              : xasprintf("%s" DOWNLOAD_SUFFIX, bare);
}

bool store_check_space(const struct settings *settings, const struct components *components,
                       struct error *err)
{
	uint64_t needed = 0;
	array_each (component, components) {
		auto_free char *stored = store_find(settings, component->sha256);
		auto_free char *download =
		        component->sha256 ? store_download_path(settings, component) : NULL;
		struct stat st;
		if (stored)
			continue;
		needed += component->size * (UNPACKED_FACTOR + !component_is_local(component));
		if (download && stat(download, &st) == 0 && (uint64_t)st.st_size <= component->size)
			needed -= (uint64_t)st.st_size;
	}
	auto_free char *dir = xstrdup(settings->root);
	while (!path_exists(dir) && !str_eq(dir, "/"))
		str_replace(&dir, path_parent(dir));
	struct statvfs disk;
	if (statvfs(dir, &disk) != 0 || !disk.f_blocks ||
	    needed <= (uint64_t)disk.f_bavail * disk.f_frsize)
		return true;
	auto_free char *wanted = str_size(needed);
	auto_free char *free_now = str_size((uint64_t)disk.f_bavail * disk.f_frsize);
	error_set(err, "not enough space in '%s': about %s is needed, and %s is free",
	          settings->root, wanted, free_now);
	return error_hint(
	        err,
	        "try --profile minimal, run 'cudaenv gc', or set CUDAENV_ROOT to a new directory on a larger disk");
}
