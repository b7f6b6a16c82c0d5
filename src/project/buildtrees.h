/* buildtrees.h - CMake and Meson build directories, and the toolkit that each was configured for.
 */
#pragma once

#include "base/findings.h"
#include "project/workspace.h"
#include "select/toolkit.h"

struct build_tree {
	char *record; /* the file that names the compiler */
	char *nvcc;   /* as recorded; may be a bare name */
	char *home;   /* the toolkit's directory, or NULL if it is not recorded */
	struct version version;
	bool ccache;
	struct rows reset; /* the commands that configure it afresh */
};

struct build_trees {
	struct build_tree *items;
	size_t count;
};
#define auto_build_trees CLEANUP(build_trees_release) struct build_trees

/* Those that use CUDA, in the usual places of the project and the working directory. */
void build_trees_find(struct build_trees *trees, const struct workspace *workspace);
void build_trees_release(struct build_trees *trees);

/* Whether it was configured for another toolkit. */
bool build_tree_is_stale(const struct build_tree *tree, const struct toolkit *toolkit);
/* Adds stale-build-tree for each that was configured for another toolkit. */
void build_trees_judge(const struct workspace *workspace, const struct toolkit *toolkit,
                       struct findings *out);
