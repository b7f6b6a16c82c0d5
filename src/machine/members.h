/* members.h - the GPU code in the members of a static library. */
#pragma once

#include "machine/binary.h"

bool is_static_library(const char *path);
/* As binary_read(), with the code of every member that is an object file. */
bool static_library_read(struct binary *binary, const char *path, struct error *err);
