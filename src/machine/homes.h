/* homes.h - telling from a program or a library which toolkit it belongs to. */
#pragma once

#include "base/rows.h"
#include "base/table.h"

/* The first program of that name on PATH, looking past ccache's links; or NULL. */
char *program_on_path(const struct strlist *env, const char *name);
bool program_is_shim(const char *program);
/* The directory above the bin that the program really is in. */
char *home_of_program(const char *program);
/* The toolkit that a library's directory belongs to; NULL for any other directory. */
char *home_of_library_dir(const char *dir);

/* In a toolkit's front (see nvcc/stand_in.h), a link to the toolkit. */
#define FRONT_ORIGIN ".cudaenv-front"

bool home_has_compiler(const char *home);
bool home_has_runtime(const char *home);
/* Such as "12.4"; "" if the directory does not say. */
char *home_minor(const char *home);

/* A row of share/tables/sonames.tsv, which explains the members. */
struct soname {
	const char *patterns, *part;
	bool numbered;
	const char *releases;
};
DECLARE_TABLE(sonames, struct soname);

/* NULL if the library is not CUDA's. */
const struct soname *cuda_library(const char *soname);
/* Whether two libraries are one file, or copies of one build. */
bool same_build(const char *a, const char *b);
/* The first file of that name on LD_LIBRARY_PATH, or NULL. */
char *on_library_path(const struct strlist *env, const char *soname);
/* Whether the library is, or links to, one of the stubs for linking. */
bool library_is_stub(const char *path);
