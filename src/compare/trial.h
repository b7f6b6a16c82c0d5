/* trial.h - trying one command, or one source file, under several toolkits. */
#pragma once

#include "base/error.h"
#include "compare/kernels.h"

struct samples {
	double *items; /* seconds, in the order measured */
	size_t count;
};

struct summary {
	double median, least, most;
};
/* All zero if there are no samples. */
struct summary samples_summary(const struct samples *samples);

enum agreement {
	OUTPUT_UNKNOWN, /* it did not run, or nothing else did */
	OUTPUT_SAME,    /* as that of the first toolkit that ran */
	OUTPUT_DIFFERS,
	OUTPUT_VARIES, /* between its own runs, or those of the first */
};

/* One toolkit's part. */
struct trial {
	char *name;
	struct strlist env;
	char *nvcc;    /* for a source file */
	char *targets; /* likewise */
	char *log;

	int status;            /* of the step that failed, else 0 */
	const char *failed_at; /* "command", "compile", "link" or "run"; NULL if none failed */
	bool timed_out;
	double seconds; /* of the command, or of compiling */

	struct kernels kernels;
	char *program; /* NULL unless the file has a main() and was linked */
	struct samples runs;
	char *output; /* the file with what the first run printed, or NULL */
	bool unsteady;
	enum agreement agreement;
};

struct trials {
	struct trial *items;
	size_t count;
	char *dir;     /* for logs; it may be the user's */
	char *scratch; /* in that, for programs */
	int seconds;   /* the limit for each step; 0 for none */
};
#define auto_trials CLEANUP(trials_release) struct trials

/* Uses the given directory, or for NULL makes a new one under the root, and starts empty logs. */
bool trials_open(struct trials *trials, const char *root, const char *dir, struct error *err);
/* Removes the programs, and keeps the logs. */
void trials_release(struct trials *trials);

/* The command is looked up on the trial's PATH, and reads /dev/null. */
void trial_command(const struct trials *trials, struct trial *trial, char *const *words);
/* Compiles, timing that alone, and links if there is a main(). */
void trial_build(const struct trials *trials, struct trial *trial, const char *source,
                 const struct strlist *flags);
/* Runs each program once to warm up, then `repeats` times by turns, and compares what they print.
 */
void trials_race(struct trials *trials, const struct strlist *arguments, int repeats);

/* The oldest target from sm_75 that all can compile for, else the newest; 0 if they share none. */
int trials_common_target(const struct trials *trials);
