#include "install/repair.h"

#include "activate/shims.h"
#include "base/lock.h"
#include "base/path.h"
#include "base/report.h"
#include "select/root.h"
#include "source/gcc_tree.h"
#include "source/table.h"

void installed_trees_list(struct installed_trees *trees, const char *root)
{
	auto_toolkits toolkits = { 0 };
	auto_strlist compilers = { 0 };
	toolkits_of_root(&toolkits, root);
	array_each (toolkit, &toolkits)
		if (toolkit->composed)
			*array_push(trees) = (struct installed_tree){ xstrdup(toolkit->name),
				                                      xstrdup(toolkit->path),
				                                      toolkit->version, false };
	path_glob(root, "compilers/gcc-*", &compilers);
	strlist_each (home, &compilers)
		if (root_is_our_tree(home))
			*array_push(trees) = (struct installed_tree){
				xasprintf("gcc@%s", path_base(home) + strlen("gcc-")),
				xstrdup(home), .is_compiler = true
			};
}

void installed_trees_release(struct installed_trees *trees)
{
	array_each (tree, trees) {
		free(tree->name);
		free(tree->home);
	}
	free(trees->items);
}

static bool look(struct inspection *found, const struct settings *settings, const char *home)
{
	/* A list of files that cannot be read is reported as missing. */
	auto_error unlisted = { 0 };
	auto_record record = { 0 };
	if (!inspect(found, home, true, &unlisted))
		strlist_add(&found->missing, META_FILES);
	record_try_read(&record, home);
	array_each (component, &record.components) {
		auto_free char *stored = store_find(settings, component->sha256);
		if (!stored)
			strlist_addf(&found->missing, "../../store/%s", component->sha256);
	}
	return found->changed.count || found->missing.count;
}

bool tree_is_damaged(struct inspection *found, const struct settings *settings,
                     const struct installed_tree *tree, bool have_lock)
{
	auto_free char *before = root_generation(settings->root);
	bool damaged = look(found, settings, tree->home);
	if (have_lock || (!damaged && !found->extra.count))
		return damaged;
	auto_free char *path = path_join(settings->root, "lock");
	auto_close int lock = lock_share(path);
	auto_free char *after = root_generation(settings->root);
	if (str_eq(before, after) && path_exists(tree->home))
		return damaged;
	inspection_release(found);
	return path_exists(tree->home) && look(found, settings, tree->home);
}

/* An edit through a hard link reaches the store too; then the archive is fetched again. */
static bool mend_store(struct store *store, const struct components *components, struct error *err)
{
	auto_components broken = { 0 };
	array_each (component, components) {
		auto_free char *stored = store_find(store->settings, component->sha256);
		if (stored && inspect_stored(stored))
			continue;
		report(REPORT_INFO, "the stored copy of %s is damaged; fetching it again",
		       component->name);
		components_add(&broken, component);
	}
	return sources_fetch(store, &broken, true, err);
}

static bool repair(struct store *store, const struct installed_tree *tree, struct error *err)
{
	auto_recipe recipe = { .identity = identity_of(tree->name) };
	if (!record_read(&recipe.record, tree->home, err) ||
	    !mend_store(store, &recipe.record.components, err))
		return false;
	if (tree->is_compiler)
		return gcc_compose(store, tree->home, &recipe.record.components, err);
	return sources_compose(store, &recipe, true, err) && shims_refresh(store->settings, err);
}

bool tree_repair(struct store *store, const struct installed_tree *tree, struct error *err)
{
	if (repair(store, tree, err))
		return true;
	return error_wrap(err, "cannot repair %s%s", tree->is_compiler ? "" : "CUDA ", tree->name);
}
