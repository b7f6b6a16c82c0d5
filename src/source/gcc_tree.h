/* gcc_tree.h - making a gcc's packages behave like a compiler of the system's own, wherever they
 * lie.
 *
 * As packaged, conda's has a C library of its own, so it sees nothing in /usr, and writes its
 * prefix into every program as a run path. A distribution's expects to be in /usr. Scripts in bin
 * run either with the system's C library, linker and shared libraries, as far as the machine has
 * those. */
#pragma once

#include "source/source.h"

#define BINUTILS "ar as ld nm objcopy objdump ranlib readelf strip"

char *gcc_home(const char *root, int major);

/* Publishes a compiler at `home` from stored packages. */
bool gcc_compose(struct store *store, const char *home, const struct components *components,
                 struct error *err);

/* The text of a script in its bin, for a compiler at another place; NULL for any other text. */
char *gcc_script_at(const char *text, const char *home);
