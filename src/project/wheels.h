/* wheels.h - lending a project the headers and libraries of NVIDIA's wheels in its Python
 * environment, so that an extension needs only the compiler from cudaenv. They are linked into a
 * directory of the root. */
#pragma once

#include "project/python.h"
#include "select/toolkit.h"

#define WHEELS_DIR ".cudaenv-wheels"

/* Whether the environment has that part's wheel for this major version of CUDA. */
bool wheels_have_part(const struct python *python, unsigned major, const char *part);

/* Whether they have anything that the toolkit lacks. */
bool wheels_add_to(const struct toolkit *toolkit, const struct python *python);

/* The directory, with include/ and lib/, that is this project's for this toolkit. It may not exist.
 */
char *wheels_view_path(const char *root, const char *project_file, const struct toolkit *toolkit);

/* Makes it link to whatever the wheels have and the toolkit lacks, and removes it if that is
 * nothing. Writes nothing if it is right already. */
bool wheels_view_update(const char *root, const char *project_file, const struct toolkit *toolkit,
                        const struct python *python, struct error *err);

/* Whether its project or its wheels are gone. */
bool wheels_view_is_abandoned(const char *view);
