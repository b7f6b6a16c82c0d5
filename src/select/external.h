/* external.h - reading a CUDA directory that cudaenv did not make. Nothing in it is run. */
#pragma once

#include "base/version.h"

/* Adds the directories in the usual system places, resolved, so that aliases count once. */
void external_system_dirs(const char *system_root, struct strlist *dirs);

/* From version.json, version.txt, the headers or the runtime's file name; unknown if none says.
 * Only the first two can tell the patch release. */
struct version external_version(const char *dir);

/* The name that a system directory goes by: local-12.4 under /usr/local, opt-12.4 under /opt. */
char *external_name(const char *dir, struct version version);

/* The value of "#define NAME number" in a header, or 0. */
int header_number(const char *path, const char *name);
