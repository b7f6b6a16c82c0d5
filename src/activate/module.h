/* module.h - a toolkit's environment as a Tcl modulefile, which both Lmod and Environment Modules
 * read. A function that returns `char *` gives the caller a string to free. */
#pragma once

#include "activate/activate.h"

/* What follows "cuda/". It has no '+', which Environment Modules would read as a variant. */
char *module_version(const struct toolkit *toolkit);

/* pairing may be empty. NULL if a path cannot be spelled in a module. */
char *module_text(const struct settings *settings, const struct toolkit *toolkit,
                  const struct pairing *pairing, struct error *err);
/* The file cuda/.version, which makes that toolkit the default. */
char *module_default_text(const struct toolkit *toolkit);

/* Whether the file is one of those two. */
bool module_is_ours(const char *path);
