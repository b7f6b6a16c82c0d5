/* python.h - the Python environment in use, read from its files. Nothing in it is run. */
#pragma once

#include "base/text.h"

/* Adds VIRTUAL_ENV, CONDA_PREFIX and the .venv beside the project file, where they exist.
 * project_file may be NULL. */
void python_prefixes(const struct strlist *env, const char *project_file, struct strlist *prefixes);

/* Adds the site-packages directories of one environment. */
void python_site_dirs(const char *prefix, struct strlist *dirs);

/* Adds the directories in which an environment with these sites keeps NVIDIA's libraries. */
void python_library_dirs(const char *prefix, const struct strlist *sites, struct strlist *dirs);

/* A library of the environment that the directory's own copy would replace if it were on
 * LD_LIBRARY_PATH, or NULL. */
char *python_shadowed_library(const char *prefix, const char *library_dir);
