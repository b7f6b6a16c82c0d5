/* adopted.h - toolkits that are already on the machine. They are never modified: one that is
 * scattered, or needs mending, gets a view of links in the classic layout under the root. */
#pragma once

#include "store/compose.h"

enum installation_kind {
	INSTALLATION_CLASSIC, /* shaped like /usr/local/cuda */
	INSTALLATION_DEBIAN,  /* Debian's and Ubuntu's nvidia-cuda-toolkit, spread over /usr */
	INSTALLATION_HPC,     /* the HPC SDK, with its math libraries apart */
	INSTALLATION_CONDA,
	INSTALLATION_WHEELS,  /* pip's site-packages/nvidia/cu13 */
	INSTALLATION_RUNTIME, /* libraries, but no compiler */
};

struct installation {
	enum installation_kind kind;
	char *dir; /* resolved, so that aliases are equal */
	struct version version;
};
#define auto_installation CLEANUP(installation_release) struct installation

struct installations {
	struct installation *items;
	size_t count;
};
#define auto_installations CLEANUP(installations_release) struct installations

/* Tells what is at path: a toolkit's directory, its nvcc, or the environment that holds it. */
bool installation_examine(struct installation *found, const char *path, struct error *err);
void installation_release(struct installation *found);
/* A name such as "local-12.4" or "conda-myenv-12.4". */
char *installation_name(const struct installation *found);

/* Looks in the system's places, on PATH, and in the user's conda and Python environments. */
void installations_find(struct installations *list, const struct settings *settings);
void installations_release(struct installations *list);

/* Fills in the links of a view of the recipe's origin. */
bool adopted_view(struct recipe *recipe, struct error *err);

/* Registers it under that name, with a view if it needs one; *viewed tells whether. */
bool adopted_register(struct store *store, const struct installation *found, const char *name,
                      bool *viewed, struct error *err);
