/* hook.h - what `init` needs of the hook's command. */
#pragma once

#include "choose/context.h"

/* The code that `hook bash` would print now; NULL if it would have to validate or to say something.
 * Loads the settings. The caller frees the result. */
char *hook_quiet_code(struct context *context);
