/* fittings.h - what NVIDIA's installer would add to a toolkit, and no archive holds. */
#pragma once

#include "store/layout.h"
#include "store/recipe.h"

/* For a tree in which every component is placed. pkg-config files are written if its future `home`
 * is given. */
bool fittings_add(struct tree *tree, const struct layout *layout, const struct recipe *recipe,
                  const char *home, struct error *err);
