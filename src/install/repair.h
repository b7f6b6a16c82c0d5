/* repair.h - finding damage in what cudaenv laid out, and undoing it. */
#pragma once

#include "select/toolkit.h"
#include "store/inspect.h"
#include "store/store.h"

/* A toolkit, or a compiler under the name gcc@N. */
struct installed_tree {
	char *name;
	char *home;
	struct version version; /* unknown for a compiler */
	bool is_compiler;
};

struct installed_trees {
	struct installed_tree *items;
	size_t count;
};
#define auto_installed_trees CLEANUP(installed_trees_release) struct installed_trees

void installed_trees_list(struct installed_trees *trees, const char *root);
void installed_trees_release(struct installed_trees *trees);

/* Reads every file, and tells whether any is changed or missing. Unless the caller has the root's
 * lock, damage is looked at again once no other command is writing. */
bool tree_is_damaged(struct inspection *found, const struct settings *settings,
                     const struct installed_tree *tree, bool have_lock);
bool tree_repair(struct store *store, const struct installed_tree *tree, struct error *err);
