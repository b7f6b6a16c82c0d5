/* process.h - running a child with a time limit, and collecting what it prints. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct process {
	/* What to run; borrowed. argv[0] is a path. NULL env and dir mean ours. */
	const char *const *argv;
	const struct strlist *env;
	const char *dir;
	int seconds;       /* 0: no limit */
	bool split_output; /* stderr goes to `errors`, not into `output` */

	/* What happened. */
	struct strbuf output, errors;
	int status; /* as a shell gives it: 128 + N for signal N */
	bool timed_out;
};
#define auto_process CLEANUP(process_release) struct process

/* The child reads /dev/null and has a process group of its own, which is killed at the time
 * limit and when we are interrupted. False only if it could not be started. */
bool process_run(struct process *process, struct error *err);

/* Runs it, and tells whether it exited with 0. A failure to start lands in `output`. */
bool process_succeeds(struct process *process);

void process_release(struct process *process);

/* Seconds on a clock that never jumps. */
double clock_seconds(void);
