/* gcc.h - making conda-forge's gcc behave like one of the system's own.
 *
 * As packaged, it has a C library of its own, so it sees nothing in /usr, and writes its prefix
 * into every program as a run path. Ours keeps only the compiler and its C++ headers, and uses the
 * system's C library, assembler, linker and shared libraries. */
#pragma once

#include "store/store.h"

/* Whether a file of one of its packages is worth storing. */
bool gcc_keeps(const char *path);

char *gcc_home(const char *root, int major);

/* Publishes ROOT/compilers/gcc-MAJOR from stored packages. */
bool gcc_compose(struct store *store, int major, const struct components *components,
                 struct error *err);
