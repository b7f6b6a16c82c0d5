/* runfile.h - the source of toolkits from a cuda_*_linux.run, which the user gives or which
 * share/tables/runfiles.tsv knows. */
#pragma once

#include "source/source.h"

/* The release is `spec` if that is exact, else the one in the file's name. */
bool runfile_by_path(const struct source_query *query, const char *path, const struct spec *spec,
                     struct recipe *recipe, struct error *err);
