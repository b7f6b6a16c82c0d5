/* validate.h - proving a toolkit by compiling and running a kernel. */
#pragma once

#include "check/verdict.h"

enum effort {
	EFFORT_RECALL, /* a stored verdict serves; otherwise as EFFORT_RUN */
	EFFORT_RUN,    /* run the kernel, recompiling only if something changed */
	EFFORT_FRESH,  /* choose the compiler, compile and run afresh */
};

/* A toolkit that fails is a verdict, not an error. An error means that the root could not be
 * written. On one host, validations of one toolkit take turns; EFFORT_RECALL waits only briefly. */
bool validate(struct verdict *verdict, const struct toolkit_use *use, enum effort effort,
              struct error *err);

/* Chooses a compiler without trying it, and writes the shims and the environment file: what
 * validate() also does, for when validation is skipped. */
bool prepare_unchecked(const struct toolkit_use *use, struct error *err);

/* Compiles the test program with the first host compiler that suits, and leaves the result in a
 * directory that exists. It says nothing of a failure, which validate() will meet again. */
bool precompile(const struct toolkit_use *use, const char *dir);
/* Reads that result. Its conditions stay empty if it cannot be read. */
void precompiled_read(struct precompiled *precompiled, const char *dir);

/* The first file of the classic layout that it lacks and cannot do without, and what that is for;
 * or NULL. */
const char *toolkit_lacks(const struct toolkit *toolkit, const char **role);

/* Adds the command that mends its headers for a new glibc. */
void glibc_remedy(struct finding *finding, const struct toolkit *toolkit);
