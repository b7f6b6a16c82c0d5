/* shims.h - ROOT/shims: one copy of the shim under the name of each toolkit program. */
#pragma once

#include "select/toolkit.h"

/* The first program of that name on the PATH in env that is no shim and not among `passed`, which
 * may be NULL. If there is none, the error says so. */
char *shims_bypass(const struct strlist *env, const char *tool, const struct strlist *passed,
                   struct error *err);

/* Makes the directory match the toolkits that are there now, and this release's shim. */
bool shims_refresh(const struct settings *settings, struct error *err);
