/* foreign.h - keeping other toolkits' directories out of the search paths. */
#pragma once

#include "base/environ.h"
#include "select/settings.h"

/* In libexec: shaped like a toolkit, with an nvcc that only prints the variable. */
#define UNMET_DIR "unmet"
#define UNMET_VARIABLE "CUDAENV_UNMET"

/* Takes every other toolkit off the paths for programs and libraries. On the compiler's paths,
 * where the user evidently wants a toolkit, the active one takes its place, unless that is NULL.
 * What was taken off PATH and is in no root is added to `set_aside`. */
void foreign_remove(struct strlist *env, const struct settings *settings, const char *active,
                    struct strlist *set_aside);

/* Takes off PATH what an earlier activation put there, which direnv or a Python environment's
 * 'deactivate' can bring back from a saved copy. The current one is left to state_undo(). */
void foreign_forget_stale(struct strlist *env, const struct settings *settings);
