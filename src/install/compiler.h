/* compiler.h - giving a toolkit a host compiler, and proving the two together. */
#pragma once

#include "check/validate.h"
#include "install/goal.h"

/* Installs the compiler that the goal asks for or locks, or one that the toolkit cannot do without,
 * and then validates the toolkit. With no verdict to fill, it only prepares the ways in. */
bool toolkit_make_usable(const struct toolkit_use *use, const struct goal *goal,
                         struct verdict *verdict, struct error *err);
