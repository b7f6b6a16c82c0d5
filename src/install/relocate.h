/* relocate.h - mending a root that was moved, or restored at another path. */
#pragma once

#include "select/settings.h"

/* Rewrites the files that name the root's old place: .pc files, the scripts of its compilers, and
 * the environment files. Does nothing in a root that has not moved, or that we cannot write to.
 * `wait_seconds` is as for lock_take(). */
bool root_relocate(const struct settings *settings, int wait_seconds, struct error *err);
