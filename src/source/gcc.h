/* gcc.h - making conda-forge's gcc behave like one of the system's own.
 *
 * As packaged, it has a C library of its own, so it sees nothing in /usr, and writes its prefix
 * into every program as a run path. Ours keeps only the compiler and its C++ headers, and uses the
 * system's C library, assembler, linker and shared libraries. */
#pragma once

#include "source/source.h"

char *gcc_home(const char *root, int major);

/* Publishes a compiler at `home` from stored packages. */
bool gcc_compose(struct store *store, const char *home, const struct components *components,
                 struct error *err);

/* The text of a script in its bin, for a compiler at another place; NULL for any other text. */
char *gcc_script_at(const char *text, const char *home);

/* Whether one can be fetched here without being asked for by name. */
bool gcc_is_on_offer(const struct settings *settings);
