/* file.h - the source of libraries from an archive that the user downloaded. */
#pragma once

#include "source/source.h"

/* Adds to the request the library that a downloaded archive holds, going by the file's name. */
bool library_file_request(struct request *request, const char *path, struct error *err);
/* Fills in the place, size and digest of a file of the user's. The caller frees the two texts. */
bool file_describe(struct component *component, const char *path, struct error *err);

/* What the name of one of NVIDIA's archives tells: its version, and the CUDA that it is built for.
 */
struct version archive_version(const char *name);
struct version archive_cuda(const char *name);
