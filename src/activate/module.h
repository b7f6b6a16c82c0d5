/* module.h - a toolkit's environment as a module: in Tcl for Environment Modules, and in Lua for
 * Lmod, whose reading of Tcl cannot restore a variable. Each program passes over the other's file.
 * A function that returns `char *` gives the caller a string to free. */
#pragma once

#include "activate/activate.h"

enum module_language {
	MODULE_TCL,
	MODULE_LUA,
};

/* Its file in "cuda/". The name has no '+', which Environment Modules would read as a variant. */
char *module_file(const struct toolkit *toolkit, enum module_language language);

/* NULL if a path cannot be spelled in a module. */
char *module_text(const struct activation *how, enum module_language language, struct error *err);
/* The file cuda/.version, which makes that toolkit the default for both programs. */
char *module_default_text(const struct toolkit *toolkit);

/* Whether the file is one of those. */
bool module_is_ours(const char *path);
