/* envfile.h - ROOT/env/NAME.sh, which any POSIX shell can source with no cudaenv on PATH. */
#pragma once

#include "activate/activate.h"

char *envfile_path(const char *root, const char *toolkit);

/* Writes the file, with this pairing (which may be NULL) as the compiler of this host and of every
 * host that has not chosen its own. */
bool envfile_write(const struct settings *settings, const struct toolkit *toolkit,
                   const struct pairing *pairing, struct error *err);

/* A file of that name that cudaenv did not write stays. */
bool envfile_remove(const char *root, const char *toolkit, struct error *err);

/* Whether the file is there, and dates from before the root was moved. */
bool envfile_is_for_another_root(const char *root, const char *toolkit);
