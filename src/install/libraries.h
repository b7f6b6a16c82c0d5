/* libraries.h - the libraries of a plan. */
#pragma once

#include "install/goal.h"
#include "source/table.h"

/* Adds one library as the sources have it: from the lock's, else from the goal's or the settings'.
 */
bool library_resolve(struct source_query *query, const struct goal *goal,
                     const struct wanted_library *wanted, struct version cuda,
                     struct components *components, struct error *err);

/* Gives the recipe the goal's libraries. A range means the newest match that a source has, whatever
 * is installed; an installed one stands in, aloud, only if no source can answer. */
bool libraries_plan(struct source_query *query, const struct goal *goal, struct recipe *recipe,
                    struct error *err);
