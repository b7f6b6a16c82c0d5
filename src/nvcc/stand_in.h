/* stand_in.h - where the program of shims/nvcc stands in for a toolkit's nvcc.
 *
 * A toolkit that cudaenv lays out has it at bin/nvcc, and NVIDIA's program beside it. Any other
 * toolkit is not ours to change, and gets a front: a directory in the user's root that has the
 * stand-in, and links to all the rest. */
#pragma once

#include "select/toolkit.h"

#define STAND_IN_PROGRAM "cudaenv-nvcc"
/* nvcc calls itself by its name up to the dot. */
#define REAL_NVCC "bin/nvcc.real"
/* The stand-in puts it in front of nvcc's PATH. */
#define HOST_PATH_VARIABLE "CUDAENV_HOST_PATH"
#define FRONTS_DIR ".cudaenv-fronts"

enum {
	/* Raise it when the stand-in changes, so that 'run' renews it in installed toolkits. */
	STAND_IN_REVISION = 3
};

/* Of any revision: an older one only records less. */
bool toolkit_has_stand_in(const struct toolkit *toolkit);

/* The toolkit's front in that root; NULL if it has none. */
char *front_find(const char *root, const struct toolkit *toolkit);
/* Makes it, or brings it up to date, and returns it; or NULL. */
char *front_make(const char *root, const struct toolkit *toolkit, struct error *err);

/* Whether it is a front, and its toolkit has gone. */
bool front_is_abandoned(const char *dir);
