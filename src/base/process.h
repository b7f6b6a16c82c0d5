/* process.h - running children with a time limit, and collecting what they print. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct process {
	/* What to run; borrowed. argv[0] is a path. NULL env and dir mean ours. */
	const char *const *argv;
	const struct strlist *env;
	const char *dir;
	/* Limits until its end and until its first output; 0 is none. Time for which we are
	 * suspended does not count. */
	int seconds, seconds_to_first_output;
	bool split_output;  /* stderr goes to `errors`, not into `output` */
	bool needs_sigterm; /* it must clean up, so SIGTERM comes before SIGKILL */

	/* What happened. */
	struct strbuf output, errors;
	int status; /* as a shell gives it: 128 + N for signal N */
	bool timed_out;
	int start_error; /* errno, if it could not be started */
};
#define auto_process CLEANUP(process_release) struct process

/* Runs them side by side; one with no argv is passed over. Each reads /dev/null and has a process
 * group of its own, which is stopped at its time limit and when we are interrupted. */
void processes_run(struct process *processes, size_t count);
/* False only if it could not be started. */
bool process_run(struct process *process, struct error *err);
/* Runs it, and tells whether it exited with 0. A failure to start lands in `output`. */
bool process_succeeds(struct process *process);
void process_release(struct process *process);

/* Seconds on a clock that never jumps. */
double clock_seconds(void);
/* The seconds since *last, which becomes now. For loops that come by several times a second: a
 * longer gap means that we were suspended, and is left out. */
double clock_step(double *last);
