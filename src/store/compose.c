#include "store/compose.h"

#include "base/fs.h"
#include "machine/host.h"
#include "nvcc/stand_in.h"
#include "select/root.h"
#include "store/fittings.h"
#include "store/inspect.h"
#include "store/mend.h"

struct composer {
	struct store *store;
	const struct recipe *recipe;
	placement_finder *placement_of;
	struct layout layout;
	const char *home;
	struct tree *tree;
	bool mended, lacks_pkgconfig;
};

/* The text that a placed file must have instead of its own; NULL if it stays as it is. */
static char *edited_text(struct composer *composer, const char *placed, const char *source,
                         bool plain_profile)
{
	bool is_math =
	        str_matches("*/include/crt/math_functions.h */include/crt/math_functions.hpp",
	                    placed) &&
	        composer->store->settings->glibc_fix;
	if (plain_profile && str_eq(placed, "bin/nvcc.profile"))
		return xstrdup(mend_plain_profile(composer->layout.toolkit));
	auto_free char *text =
	        is_math || str_ends(placed, ".pc") ? fs_read_text(source, 16 << 20) : NULL;
	if (!text)
		return NULL;
	if (!is_math)
		return mend_pkgconfig(text, composer->home, composer->layout.target);
	char *mended = mend_math_header(text, composer->layout.toolkit);
	composer->mended = composer->mended || mended;
	return mended;
}

/* The stand-in is a program for this processor, so a tree for another keeps NVIDIA's nvcc. */
static void make_way_for_stand_in(const struct composer *composer, char **placed)
{
	if (str_eq(*placed, "bin/nvcc") && platform_is_native(composer->recipe->record.platform))
		str_replace(placed, xstrdup(REAL_NVCC));
}

static bool add_stand_in(struct tree *tree, struct error *err)
{
	auto_free char *program = path_helper(STAND_IN_PROGRAM);
	return !tree_has(tree, REAL_NVCC) || tree_has(tree, "bin/nvcc") ||
	       tree_add_copy(tree, "bin/nvcc", program, err);
}

bool compose_stored_file(struct store *store, struct tree *tree, const char *path,
                         const char *source, const struct entry *entry, struct error *err)
{
	return path_within(source, store->settings->root)
	               ? tree_add_shared(tree, path, source, entry, err)
	               : tree_add_link(tree, path, source, err);
}

static bool add_entry(struct composer *composer, const struct component *component, const char *dir,
                      const struct entry *entry, struct error *err)
{
	struct tree *tree = composer->tree;
	const struct placement *placement = composer->placement_of(component);
	auto_free char *placed = placement->place(&composer->layout, component, entry->path);
	bool is_link = entry->type == ENTRY_LINK;
	auto_free char *inside = is_link ? link_destination(entry->path, entry->value) : NULL;
	auto_free char *destination =
	        inside ? placement->place(&composer->layout, component, inside) : NULL;
	/* Where two of a package's directories become one, a link between them would be to itself.
	 */
	if (is_link && (!destination || str_eq(destination, placed)))
		return true;
	make_way_for_stand_in(composer, &placed);
	/* Components repeat some files; the first one's stays. */
	if (!placed || !path_is_plain(placed) || tree_has(tree, placed))
		return true;
	if (is_link)
		return tree_add_link_to(tree, placed, destination, err);
	auto_free char *source = path_join(dir, entry->path);
	auto_free char *text = edited_text(composer, placed, source, placement->plain_profile);
	return text ? tree_add_text(tree, placed, false, text, err)
	            : compose_stored_file(composer->store, tree, placed, source, entry, err);
}

char *compose_open_component(struct store *store, const struct component *component,
                             struct index *index, struct error *err)
{
	auto_free char *stored = store_find(store->settings, component->sha256);
	if (!stored) {
		error_set(err, "'%s' is missing from the store", component->name);
		error_hint(err, "run 'cudaenv verify --repair'");
		return NULL;
	}
	auto_free char *path = path_join(stored, STORE_INDEX);
	return index_read(index, path, err) ? path_join(stored, STORE_TREE) : NULL;
}

static bool add_component(struct composer *composer, const struct component *component,
                          struct error *err)
{
	auto_index index = { 0 };
	auto_free char *dir = compose_open_component(composer->store, component, &index, err);
	if (!dir || !layout_check(&composer->layout, component, &index, err))
		return false;
	if (composer->placement_of(component)->lacks_pkgconfig)
		composer->lacks_pkgconfig = true;
	array_each (entry, &index) {
		if (add_entry(composer, component, dir, entry, err))
			continue;
		if (!err->hint)
			error_hint(
			        err,
			        "run 'cudaenv verify --repair' if the store is damaged; otherwise the archive is at fault");
		return error_wrap(err, "cannot lay out '%s'", component->name);
	}
	return true;
}

static bool add_view(struct composer *composer, struct error *err)
{
	const struct recipe *recipe = composer->recipe;
	struct component whole = { .name = "cuda", .version = "", .part = "view" };
	array_each (link, recipe) {
		/* A directory that is linked whole keeps its own name. */
		auto_free char *placed = strchr(link->path, '/') ? layout_place(&composer->layout,
		                                                                &whole, link->path)
		                                                 : xstrdup(link->path);
		/* An adopted toolkit may be another root's, with a stand-in of its own. */
		auto_free char *behind = xasprintf("%s.real", link->source);
		bool is_stand_in = str_eq(placed, "bin/nvcc") && path_exists(behind);
		make_way_for_stand_in(composer, &placed);
		if (!placed || is_stand_in || tree_has(composer->tree, placed))
			continue;
		auto_free char *text =
		        edited_text(composer, placed, link->source, recipe->plain_profile);
		if (!(text ? tree_add_text(composer->tree, placed, false, text, err)
		           : tree_add_link(composer->tree, placed, link->source, err)))
			return false;
	}
	return true;
}

struct search {
	struct tree *tree;
	struct strlist *unknown;
};

static bool note_if_unknown(const char *path, const struct stat *st, void *context,
                            struct error *err)
{
	(void)st, (void)err;
	const struct search *search = context;
	if (!path_within(path, META_DIR) && !tree_has(search->tree, path))
		strlist_add(search->unknown, path);
	return true;
}

bool compose_keep_users_files(struct tree *tree, const char *home, bool restore, struct error *err)
{
	auto_inspection found = { 0 };
	struct search search = { tree, &found.extra };
	/* If the old tree's list is damaged, all that the new tree lacks may be the user's. */
	auto_error unlisted = { 0 };
	if (path_exists(home) && !inspect(&found, home, false, &unlisted) &&
	    !fs_walk(home, note_if_unknown, &search, err))
		return false;
	if (!restore)
		strlist_merge(&found.extra, &found.changed);
	strlist_each (path, &found.extra) {
		auto_free char *source = path_join(home, path);
		if (!tree_carry(tree, path, source, err))
			return false;
	}
	return true;
}

bool compose_publish(struct store *store, struct tree *tree, const struct record *record,
                     const char *home, struct error *err)
{
	auto_free char *files = index_text(&tree->index);
	struct record sized = *record;
	sized.size = tree->size;
	auto_free char *whole = record_text(&sized);
	if (!tree_add_text(tree, META_FILES, false, files, err) ||
	    !tree_add_text(tree, META_RECORD, false, whole, err) ||
	    !store_replace(store, tree->dir, home, err))
		return false;
	root_touch(store->settings->root);
	return true;
}

bool compose(struct store *store, const struct recipe *recipe, placement_finder *placement_of,
             bool restore, struct error *err)
{
	auto_free char *name = recipe_name(recipe);
	auto_free char *home = xasprintf("%s/versions/%s", store->settings->root, name);
	auto_free char *target = platform_target(recipe->record.platform, recipe->record.version);
	auto_free char *stage = store_stage(store);
	auto_tree tree = { 0 };
	struct composer composer = { store,        recipe,
		                     placement_of, { target, recipe->record.version },
		                     home,         .tree = &tree };
	if (path_is_taken(home) && !root_is_our_tree(home))
		return root_refuse(home, err);
	if (!tree_create(&tree, stage, err))
		return false;
	array_each (component, &recipe->record.components)
		if (!add_component(&composer, component, err))
			return false;
	if (!add_view(&composer, err) || !add_stand_in(&tree, err) ||
	    !fittings_add(&tree, &composer.layout, recipe, composer.lacks_pkgconfig ? home : NULL,
	                  err) ||
	    !compose_keep_users_files(&tree, home, restore, err))
		return false;

	struct record record = recipe->record;
	record.glibc_fix = store->settings->glibc_fix ? GLIBC_FIX_UNNEEDED : GLIBC_FIX_OFF;
	record.stand_in = tree_has(&tree, REAL_NVCC) ? STAND_IN_REVISION : 0;
	if (composer.mended)
		record.glibc_fix = GLIBC_FIX_APPLIED;
	return compose_publish(store, &tree, &record, home, err);
}
