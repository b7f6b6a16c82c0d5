/* workshop.h - a directory under the root where a toolkit builds and runs test programs, in the
 * environment that the user will get. */
#pragma once

#include "base/process.h"
#include "check/verdict.h"

struct workshop {
	const struct subject *subject;
	char *dir; /* the same for as long as subject_stamp() and the purpose are */
	struct strlist env;
};
#define auto_workshop CLEANUP(workshop_release) struct workshop

/* The environment alone, for when nothing is to be written. pairing may be NULL. */
void workshop_environment(struct strlist *env, const struct subject *subject,
                          const struct pairing *pairing);

bool workshop_open(struct workshop *shop, const struct subject *subject,
                   const struct pairing *pairing, const char *purpose, struct error *err);
void workshop_release(struct workshop *shop);

/* Copies share/kernels/NAME into the directory. */
bool workshop_add_source(const struct workshop *shop, const char *name, struct error *err);

/* These fill `run` and tell whether it succeeded. The arguments are blank-separated. */
bool workshop_nvcc(const struct workshop *shop, const char *arguments, struct process *run);
/* `setting` is "NAME=value" for this run only, or NULL. */
bool workshop_run(const struct workshop *shop, const char *command, const char *setting,
                  struct process *run);

/* The nvcc flags for machine code for each GPU that the targets cover, with PTX beside it. */
char *gencode_flags(const char *targets, const struct driver *driver);
/* The sm numbers that a toolkit's nvcc lists, ascending and blank-separated; "" if it will not say.
 */
char *toolkit_targets(const struct toolkit *toolkit, const struct strlist *env);

/* The line of a failed run's output that most likely names the cause. */
char *first_error(const struct process *run);
