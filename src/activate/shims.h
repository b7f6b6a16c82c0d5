/* shims.h - ROOT/shims: one copy of the shim under the name of each toolkit program. */
#pragma once

#include "select/toolkit.h"

/* Holds the programs that a shim has passed this process on to, in case the system's tool is a
 * script that looks on PATH again. */
#define SHIM_PASSED_VARIABLE "CUDAENV_SHIM_PASSED"

/* The first program of that name on the PATH in env that is no shim and not among `passed`, which
 * may be NULL. If there is none, the error says so. */
char *shims_bypass(const struct strlist *env, const char *tool, const struct strlist *passed,
                   struct error *err);

/* Gives each program of each toolkit a shim, of this release. */
bool shims_refresh(const struct settings *settings, struct error *err);
/* Removes the shims that no toolkit has a program for. The caller holds the root's lock. */
bool shims_prune(const struct settings *settings, struct error *err);
