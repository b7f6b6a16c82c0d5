/* relay.h - running a command as if we had become it, while keeping the end of what it prints.
 *
 * job.h has the signals and job control, outputs.h the output, and inputs.h the input. The manual
 * (docs/run.md) lists what a command can still notice. */
#pragma once

#include "build/inputs.h"
#include "build/tail.h"

/* What speaks against running the command a second time. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_INPUT,  /* the first run has used up input that cannot be read again */
	OBSTACLE_OUTPUT, /* a file or a pipe already has the first run's output */
};

struct relayed {
	struct strbuf tail;     /* after a failure: the last TAIL_LIMIT bytes of each output */
	int status;             /* as a shell gives it */
	int signal;             /* that killed the command, or 0 */
	bool interrupted;       /* a signal has asked for the end of the command */
	enum obstacle obstacle; /* only known with `may_repeat` */
	struct inputs inputs;   /* where they stood at the start */
};

/* Runs the command, and waits for it. False, with errno, if it could not be started.
 *
 * Unless `may_repeat`, the inherited pipes and sockets other than stderr become the command's
 * alone, as they would with exec(). This process then has /dev/null for such a stdin or stdout. */
bool relay_run(struct relayed *result, char **words, const struct strlist *env, bool may_repeat);
/* For use after a cure: puts the input files back to where they stood, for a second run. If there
 * is an obstacle, it tells the user to run the command again instead, and returns false. */
bool relay_prepare_repeat(const struct relayed *result);
void relayed_release(struct relayed *result);

/* Ends this process as that signal would. */
void die_by_signal(int number);
