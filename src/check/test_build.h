/* test_build.h - a directory under the root where a toolkit builds and runs test programs, in the
 * environment that the user will get. */
#pragma once

#include "base/process.h"
#include "check/verdict.h"

struct test_build {
	const struct toolkit_use *use;
	char *dir; /* the same for as long as use_stamp() and the purpose are */
	struct strlist env;
};
#define auto_test_build CLEANUP(test_build_release) struct test_build

/* The environment alone, for when nothing is to be written. pairing may be NULL. */
void test_build_environment(struct strlist *env, const struct toolkit_use *use,
                            const struct pairing *pairing);

bool test_build_open(struct test_build *test, const struct toolkit_use *use,
                     const struct pairing *pairing, const char *purpose, struct error *err);
void test_build_release(struct test_build *test);

/* Moves on to a finished build of the same thing, this host's or any other's, if there is one. */
bool test_build_find(struct test_build *test);
/* Marks it finished, and offers it to other hosts unless they have one already. */
bool test_build_finish(struct test_build *test, struct error *err);

/* Copies share/kernels/NAME into the directory. */
bool test_build_add_source(const struct test_build *test, const char *name, struct error *err);

/* These fill `run` and tell whether it succeeded. The arguments are blank-separated. */
bool test_build_nvcc(const struct test_build *test, const char *arguments, struct process *run);
/* Side by side. Returns the first run that failed, or NULL. */
const struct process *test_build_nvcc_both(const struct test_build *test, const char *first,
                                           const char *second, struct process runs[2]);
/* `setting` is "NAME=value" for this run only, or NULL. */
bool test_build_run(const struct test_build *test, const char *command, const char *setting,
                    struct process *run);

/* The nvcc flags for machine code for each GPU that the targets cover, with PTX beside it. */
char *gencode_flags(const char *targets, const struct driver *driver);
/* The sm numbers that a toolkit's nvcc lists, ascending and blank-separated; "" if it will not say.
 */
char *toolkit_targets(const struct toolkit *toolkit, const struct strlist *env);

/* The line of a failed run's output that most likely names the cause. */
char *first_error(const struct process *run);
