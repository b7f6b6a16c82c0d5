#include "store/collect.h"

#include "activate/envfile.h"
#include "base/fs.h"
#include "select/root.h"

/* A record that cannot be read might name anything, so then nothing is collected. */
static bool add_used(struct strlist *digests, const char *root, struct error *err)
{
	auto_strlist homes = { 0 };
	path_glob(root, "versions/*/" META_DIR, &homes);
	path_glob(root, "compilers/*/" META_DIR, &homes);
	strlist_each (meta, &homes) {
		auto_free char *path = path_join(meta, "record");
		auto_rows record = { 0 };
		auto_components components = { 0 };
		if (!rows_read(&record, path, err))
			return error_hint(
			        err,
			        "remove that toolkit with 'cudaenv uninstall --force', then try again");
		components_read(&components, &record);
		array_each (component, &components)
			strlist_add_once(digests, component->sha256);
	}
	return true;
}

static bool add_size(const char *path, const struct stat *st, void *context, struct error *err)
{
	(void)path, (void)err;
	/* A file with other names is either repeated within its archive or still in use. */
	*(uint64_t *)context += (uint64_t)st->st_size / st->st_nlink;
	return true;
}

static void add_garbage(struct garbage *garbage, const char *path)
{
	struct stat st;
	auto_error ignored = { 0 };
	if (lstat(path, &st) != 0)
		return;
	strlist_add(&garbage->paths, path);
	if (S_ISDIR(st.st_mode))
		fs_walk(path, add_size, &garbage->bytes, &ignored);
	else
		garbage->bytes += (uint64_t)st.st_size;
}

bool garbage_find(struct garbage *garbage, const struct settings *settings, struct error *err)
{
	auto_strlist used = { 0 };
	if (!add_used(&used, settings->root, err))
		return false;
	auto_strlist paths = { 0 };
	path_glob(settings->root, "store/*", &paths);
	path_glob(settings->root, "downloads/*", &paths);
	strlist_each (path, &paths)
		if (strstr(path + strlen(settings->root), "downloads/") ||
		    !strlist_has(&used, path_base(path)))
			add_garbage(garbage, path);

	auto_toolkits toolkits = { 0 };
	auto_strlist names = { 0 };
	auto_strlist remembered = { 0 };
	toolkits_list(&toolkits, settings);
	array_each (toolkit, &toolkits)
		strlist_add(&names, toolkit->name);
	path_glob(settings->root, "hosts/*/*", &remembered);
	strlist_each (path, &remembered)
		if (!strlist_has(&names, path_base(path)))
			add_garbage(garbage, path);
	return true;
}

bool garbage_remove(struct store *store, const struct garbage *garbage, struct error *err)
{
	strlist_each (path, &garbage->paths)
		if (!(path_is_dir(path) ? store_discard(store, path, err) : fs_remove(path, err)))
			return false;
	return true;
}

void garbage_release(struct garbage *garbage)
{
	strlist_release(&garbage->paths);
}

bool remove_toolkit(struct store *store, const char *name, struct error *err)
{
	const char *root = store->settings->root;
	auto_strlist traces = { 0 };
	auto_free char *pattern = path_join("hosts/*", name);
	auto_free char *home = xasprintf("%s/versions/%s", root, name);
	path_glob(root, pattern, &traces);
	strlist_take(&traces, envfile_path(root, name));
	/* These are made again on demand, so they go first: then a repeated command finishes the
	 * job. */
	strlist_each (path, &traces)
		if (!fs_remove(path, err))
			return false;
	if (!store_discard(store, home, err))
		return false;
	root_touch(root);
	return true;
}
