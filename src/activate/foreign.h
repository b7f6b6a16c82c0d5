/* foreign.h - keeping other toolkits' directories out of the search paths. */
#pragma once

#include "base/environ.h"
#include "select/settings.h"

/* Takes every other toolkit off the paths for programs and libraries. On the compiler's paths,
 * where the user evidently wants a toolkit, the active one takes its place. */
void foreign_remove(struct strlist *env, const struct settings *settings, const char *active);

/* Takes off PATH what an earlier activation put there, which direnv or a Python environment's
 * 'deactivate' can bring back from a saved copy. The current one is left to state_undo(). */
void foreign_forget_stale(struct strlist *env, const struct settings *settings);
