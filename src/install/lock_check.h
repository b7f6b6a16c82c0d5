/* lock_check.h - holding a finished recipe against the lock. */
#pragma once

#include "install/goal.h"
#include "store/recipe.h"

/* A digest that a source cannot tell beforehand is taken from the lock, and so checked on arrival.
 */
bool lock_check(const struct goal *goal, struct recipe *recipe, struct error *err);
