#include "install/relocate.h"

#include "activate/envfile.h"
#include "base/fs.h"
#include "base/report.h"
#include "check/validate.h"
#include "install/repair.h"
#include "machine/host.h"
#include "select/hosts.h"
#include "select/root.h"
#include "source/gcc_tree.h"
#include "store/digest.h"
#include "store/mend.h"

/* NULL for a file that names no place. */
static char *text_here(const struct installed_tree *tree, const char *target, const char *name,
                       const char *text)
{
	if (tree->is_compiler)
		return gcc_script_at(text, tree->home);
	return str_ends(name, ".pc") && str_after(text, "cudaroot=")
	               ? mend_pkgconfig(text, tree->home, target)
	               : NULL;
}

/* A file that the user has replaced stays as it is. */
static bool rewrite(const struct installed_tree *tree, const char *target, struct entry *entry,
                    bool *changed, struct error *err)
{
	auto_free char *path = path_join(tree->home, entry->path);
	auto_free char *old = fs_read_text(path, 1 << 20);
	auto_free char *text = old ? text_here(tree, target, entry->path, old) : NULL;
	auto_free char *found = text ? digest_text(old) : NULL;
	if (!text || str_eq(old, text) || !str_eq(found, entry->value))
		return true;
	str_replace(&entry->value, digest_text(text));
	entry->size = strlen(text);
	*changed = true;
	return fs_write(path, text, entry->size, entry->type == ENTRY_PROGRAM ? 0555 : 0444, err);
}

static bool relocate_tree(const struct installed_tree *tree, bool *moved, struct error *err)
{
	auto_free char *list = path_join(tree->home, META_FILES);
	auto_record record = { 0 };
	auto_index index = { 0 };
	if (!record_try_read(&record, tree->home) || !index_try_read(&index, list))
		return true;
	auto_free char *target =
	        record.platform ? platform_target(record.platform, record.version) : NULL;
	bool changed = false;
	array_each (entry, &index) {
		bool names_place = tree->is_compiler ? path_within(entry->path, "bin") != NULL
		                                     : str_ends(entry->path, ".pc");
		if (names_place && entry->type != ENTRY_LINK &&
		    !rewrite(tree, target, entry, &changed, err))
			return false;
	}
	auto_free char *text = changed ? index_text(&index) : NULL;
	*moved = *moved || changed;
	return !text || fs_write(list, text, strlen(text), 0444, err);
}

static bool renew_entry_points(const struct settings *settings, bool *moved, struct error *err)
{
	auto_toolkits toolkits = { 0 };
	auto_strlist base = { 0 };
	activation_base(&base);
	toolkits_list(&toolkits, settings);
	array_each (toolkit, &toolkits) {
		if (!envfile_is_for_another_root(settings->root, toolkit->name))
			continue;
		*moved = true;
		auto_strlist dirs = { 0 };
		host_dirs_list(settings->root, toolkit->name, &dirs);
		strlist_each (dir, &dirs)
			if (!host_dir_remove(dir, err))
				return false;
		if (!prepare_unchecked(
		            &(struct toolkit_use){ settings, toolkit, NULL, .base = &base }, err))
			return false;
	}
	return true;
}

bool root_relocate(const struct settings *settings, int wait_seconds, struct error *err)
{
	auto_free char *noted = root_noted_location(settings->root);
	if (str_eq(noted, settings->root) || !root_exists(settings->root) ||
	    access(settings->root, W_OK) != 0)
		return true;
	auto_store store = { .wait_seconds = wait_seconds };
	auto_installed_trees trees = { 0 };
	bool moved = false;
	if (!store_open(&store, settings, "the mending of a moved root", err))
		return false;
	installed_trees_list(&trees, settings->root);
	array_each (tree, &trees)
		if (!relocate_tree(tree, &moved, err))
			return error_wrap(err, "cannot mend the moved root");
	if (!renew_entry_points(settings, &moved, err) || !root_note_location(settings->root, err))
		return error_wrap(err, "cannot mend the moved root");
	if (moved) {
		report(REPORT_NOTE, "the root has moved to %s; the paths in it are mended",
		       settings->root);
		root_touch(settings->root);
	}
	return true;
}
