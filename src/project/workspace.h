/* workspace.h - the project that the working directory is in, and the Python environment in use. */
#pragma once

#include "select/settings.h"

struct workspace {
	char *here;    /* NULL if the working directory was deleted */
	char *project; /* its top directory; NULL outside a project */
};
#define auto_workspace CLEANUP(workspace_release) struct workspace

/* A project is marked by a pin, by version control or by a build or Python file. The home
 * directory, and what is above it, is never one. */
void workspace_find(struct workspace *workspace);
void workspace_release(struct workspace *workspace);

/* Adds the project's top and the working directory, each once. */
void workspace_dirs(const struct workspace *workspace, struct strlist *dirs);
/* Whether the path is relative or in the project: something that a clone may have brought. */
bool workspace_owns(const struct workspace *workspace, const char *path);
/* The environment for asking compilers and the driver: env without the project's programs, and
 * without relative entries on the loader's path. */
void workspace_guard(const struct workspace *workspace, const struct strlist *env,
                     struct strlist *guarded);

struct python {
	char *prefix; /* NULL if there is no Python */
	struct strlist sites;
};
#define auto_python CLEANUP(python_release) struct python

/* An activated environment, else the project's .venv, else that of python3 on PATH. */
void python_find(struct python *python, const struct workspace *workspace,
                 const struct settings *settings, const struct strlist *env);
/* Adds the matches of a pattern in all its sites. */
void python_glob(const struct python *python, const char *pattern, struct strlist *paths);
void python_release(struct python *python);
