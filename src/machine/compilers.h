/* compilers.h - the C++ compilers on this machine, and which of them a toolkit accepts. */
#pragma once

#include "base/version.h"

/* All zero is "none". */
struct compiler {
	char *cxx;
	char *cc; /* the C compiler that goes with it; cxx if there is none */
	bool clang;
	struct version version;
};
#define auto_compiler CLEANUP(compiler_release) struct compiler

struct compilers {
	struct compiler *items;
	size_t count;
};
#define auto_compilers CLEANUP(compilers_release) struct compilers

/* Runs it, to learn what it is. `name` is a path, a name on PATH or a directory that has a g++,
 * as for nvcc's -ccbin. False if it cannot preprocess C++. */
bool compiler_identify(struct compiler *compiler, const char *name, const struct strlist *env);
/* Such as "gcc 12.2.0". */
char *compiler_title(const struct compiler *compiler);
void compiler_copy(struct compiler *to, const struct compiler *from);
void compiler_release(struct compiler *compiler);

/* Whether one that cudaenv installed at `home` has all that this machine lacks. */
bool own_compiler_serves(const char *home, const struct strlist *env);

/* Those on PATH, in Red Hat's toolsets and in the roots: gcc before clang, newest first. */
void compilers_find(struct compilers *list, const struct strlist *env, const char *system_root,
                    const struct strlist *roots);
void compilers_release(struct compilers *list);

/* Whether that toolkit's nvcc reads NVCC_CCBIN. 12.4 does not and 12.6 does; 12.5 is untried. */
bool nvcc_reads_ccbin_variable(struct version toolkit);

/* Whether it reads NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, which came with 11.5. */
bool nvcc_reads_flag_variables(struct version toolkit);
/* The compiler that those two hand to nvcc, or NULL. `variable` gets the one that does, and may be
 * NULL. */
char *ccbin_in_flags(const struct strlist *env, const char **variable);

struct compiler_limits {
	struct version toolkit;
	int gcc, clang; /* the newest major version that is accepted; 0 if unknown */
};

/* From the toolkit's crt/host_config.h, else (also for a NULL path) from the table. */
struct compiler_limits compiler_limits(const char *toolkit_path, struct version toolkit);
/* Takes the limits that the text of a host_config.h states. */
void compiler_limits_parse(struct compiler_limits *limits, const char *header);
/* Why the toolkit cannot use this compiler, or NULL if nothing is known against it. */
char *compiler_objection(const struct compiler_limits *limits, bool clang, struct version version);
/* The newest major version of gcc against which nothing is known; 0 if there is no limit. */
int compiler_best_gcc(const struct compiler_limits *limits);
