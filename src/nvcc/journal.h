/* journal.h - the record of a build's calls of nvcc. 'run' makes a private file and names it in a
 * variable, and each stand-in appends one line when its call has ended. */
#pragma once

#include "base/error.h"
#include "nvcc/retarget.h"

#define JOURNAL_VARIABLE "CUDAENV_JOURNAL"

struct recorded_call {
	struct strlist sources; /* the CUDA files that it compiled, as it named them */
	struct strlist outputs; /* absolute */
	enum nvcc_phase phase;

	/* The code that the call's flags named, and the code that nvcc was then asked for. */
	struct images named, built;
	enum shorthand named_shorthand, built_shorthand;
	struct target_changes changes;
	char *host_compiler;         /* the -ccbin of the command line, or NULL */
	bool host_compiler_replaced; /* by the chosen one */

	/* Of a call that failed: where it ran, and the arguments of replay.h. */
	char *directory;
	struct strlist replay;

	int status;
	uint64_t milliseconds; /* of processor time */
	char *errors;          /* the start of what a failed call printed; may be NULL */
	bool is_silenced; /* its errors went to /dev/null, so its caller expected that it may fail
	                   */
};
#define auto_recorded_call CLEANUP(recorded_call_release) struct recorded_call
void recorded_call_release(struct recorded_call *call);

/* All zero is "none". */
struct journal {
	char *path;
	struct recorded_call *items;
	size_t count;
};
#define auto_journal CLEANUP(journal_release) struct journal

bool journal_create(struct journal *journal, struct error *err);
/* Reads the calls that have ended so far. */
void journal_read(struct journal *journal);
/* Also removes the file. */
void journal_release(struct journal *journal);

/* For the stand-in: a descriptor to append to. -1 if there is no such journal, as on another host,
 * or after 'run' has ended. */
int journal_open(const char *path);
void journal_append(int fd, const struct recorded_call *call);
