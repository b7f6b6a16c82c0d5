/* crowd.h - running many children at once, none of which can hold up the others. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

struct member {
	struct strlist argv; /* argv[0] is a path. With none, nothing is run. */

	/* What happened. */
	struct strbuf output, errors;
	int status; /* as a shell gives it */
	bool timed_out;

	/* For crowd_run(). */
	pid_t pid;
	int fds[2];
	double began, stopped;
};

struct crowd_limits {
	int to_start;  /* seconds until a child's first output */
	int to_finish; /* seconds until its end */
};

/* Unlike process_run(), this stops a child with SIGTERM, also when we die, so that it can give
 * back what it holds. One that ignores the signal is killed. */
void crowd_run(struct member *members, size_t count, const struct strlist *env,
               struct crowd_limits limits);
void member_release(struct member *member);
