/* workspace.h - the project that the working directory is in. */
#pragma once

#include "select/settings.h"

struct workspace {
	char *here;    /* NULL if the working directory was deleted */
	char *project; /* its top directory; NULL outside a project */
};
#define auto_workspace CLEANUP(workspace_release) struct workspace

/* The project is the directory of the pin; with none, that of version control or of a Python
 * project; else the nearest with a build file; else the working directory, if it has CUDA sources
 * or the like. The home directory, and what is above it, is never one. */
void workspace_find(struct workspace *workspace);
void workspace_release(struct workspace *workspace);

/* Whether the directory is the top of a checkout. */
bool is_checkout(const char *dir);

/* Adds the project's top and the working directory, each once. */
void workspace_dirs(const struct workspace *workspace, struct strlist *dirs);
/* Whether the path is relative or in the project: something that a clone may have brought. */
bool workspace_owns(const struct workspace *workspace, const char *path);
/* The environment for asking compilers and the driver: env without the project's programs, and
 * without relative entries on the loader's path. */
void workspace_guard(const struct workspace *workspace, const struct strlist *env,
                     struct strlist *guarded);
