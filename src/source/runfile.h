/* runfile.h - toolkits from a cuda_*_linux.run, and libraries from an archive, that the user gives
 * or that share/tables/runfiles.tsv knows. */
#pragma once

#include "source/source.h"

/* Adds the releases that exist only as runfiles, as far as the mirror can be known to have them. */
void runfile_releases(const struct source_query *query, struct strlist *releases);
/* Fills the recipe if the newest release that can match is one of those. */
bool runfile_by_version(const struct source_query *query, const struct spec *spec,
                        struct recipe *recipe);

/* The release is `spec` if that is exact, else the one in the file's name. */
bool runfile_by_path(const struct source_query *query, const char *path, const struct spec *spec,
                     struct recipe *recipe, struct error *err);

/* Adds to the request the library that a downloaded archive holds, going by the file's name. */
bool library_file_request(struct request *request, const char *path, struct error *err);
bool library_file_component(const struct wanted_library *wanted, struct version toolkit,
                            struct components *components, struct error *err);
