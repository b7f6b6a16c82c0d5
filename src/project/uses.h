/* uses.h - from the names that sources and build files use to parts and libraries, by the
 * tables uses.tsv and framework_uses.tsv. Every result is borrowed and lives for ever. */
#pragma once

#include "project/frameworks.h"

/* Each of these gives the part or library that a name leads to, or NULL. */
const char *part_of_header(const char *header);
/* For what follows -l, a CUDA:: target of CMake's, or a module of Meson's. */
const char *part_of_link_name(const char *name);
/* For the name in find_package(), in lower case. */
const char *part_of_cmake_package(const char *name);
/* For either of those two. */
const char *part_called(const char *name);
/* "cuBLAS" for cublas; the name itself for one that the table lacks. */
const char *part_title(const char *part);
/* Whether a link name is that of a static math library. */
bool is_static_link(const char *name);

/* A row of framework_uses.tsv, which explains the members. Each list is separated by blanks, and
 * NULL if it is empty. */
struct framework_use {
	const char *framework, *headers, *words, *to_build, *to_run, *for_cmake;
};
const struct framework_use *framework_use(enum framework_kind kind)
        __attribute__((returns_nonnull));
