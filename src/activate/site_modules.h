/* site_modules.h - a site's own CUDA modules, as Lmod and Environment Modules list them. */
#pragma once

#include "base/text.h"

#define MODULES_VARIABLE "LOADEDMODULES"

/* Adds those in a value of that variable, which may be NULL, that bring a toolkit. */
void site_modules(struct strlist *modules, const char *loaded);
/* The one among them that a directory belongs to, or NULL. Sites name the directory after the
 * version, as they do the module. Borrowed. */
const char *site_module_of(const struct strlist *modules, const char *path);
