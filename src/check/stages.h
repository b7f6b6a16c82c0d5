/* stages.h - the stages of validation, for validate.c. Each returns false once it has marked the
 * verdict as failed. */
#pragma once

#include "check/test_build.h"

/* Every file that compiling and linking needs is there. */
bool stage_complete(struct verdict *verdict, const struct toolkit_use *use);

/* Notes the GPUs and the toolkit's targets, which decide what the test program is compiled for. */
void stage_machine(struct verdict *verdict, const struct toolkit_use *use);

/* Finds a host compiler with which the test program compiles and links, and leaves the test_build
 * open on the result. Unless `fresh`, an earlier build serves. An error is about the root, and
 * leaves the verdict without a stage. */
bool stage_build(struct verdict *verdict, struct test_build *test, const struct toolkit_use *use,
                 bool fresh, struct error *err);

/* The program starts, with this toolkit's headers and runtime. */
bool stage_load(struct verdict *verdict, const struct test_build *test);

/* The driver works and suits the toolkit. With no driver or no GPU, the verdict is `compiled`. */
bool stage_driver(struct verdict *verdict, const struct toolkit_use *use);

/* Machine code gives the right numbers on every GPU. Then PTX is tried, whose failure only warns.
 */
bool stage_run(struct verdict *verdict, const struct test_build *test);
