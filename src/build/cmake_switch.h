/* cmake_switch.h - letting a CMake tree that is configured already follow a change of toolkit. */
#pragma once

#include "provide/session.h"

/* For each of the project's trees that was configured for the toolkit of `before`, if the pin now
 * means another: takes what CMake found out about CUDA from its cache, so that the next build looks
 * again. The user's options stay, and no file is deleted. Reports what it did. */
bool cmake_trees_switch(const struct session *before, struct error *err);
