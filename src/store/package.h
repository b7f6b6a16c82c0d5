/* package.h - filling a tree from a .deb, an .rpm or a conda package. None of its scripts is run.
 */
#pragma once

#include "store/tree.h"

/* The name under which a package's file is stored; NULL leaves it out. */
typedef char *package_filter(const char *path);

/* A link to an absolute path is made to lead to that place in the tree. */
bool package_unpack(struct tree *tree, const char *path, package_filter *stored_name,
                    struct error *err);
