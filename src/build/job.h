/* job.h - the command's process, for which cudaenv stands in towards whoever started it.
 *
 * A signal for cudaenv reaches the command once. When the command stops, cudaenv stops; and if
 * cudaenv is killed outright, so is the command. */
#pragma once

#include "build/inputs.h"
#include "build/outputs.h"

struct job {
	/* Borrowed. */
	struct inputs *inputs;
	struct outputs *outputs;

	bool interrupted; /* a signal has asked for the end of the command */

	pid_t pid;
	int start_report; /* gives an errno if the command could not be run */
	struct helper witness;
	sigset_t inherited_mask;
	struct sigaction inherited_sigchld;
};

/* Blocks every signal. Those that come from now on are kept for the command. */
void job_hold_signals(struct job *job);
/* Makes the command's process, which calls execvp(). False with errno. */
bool job_start(struct job *job, char **words, const struct strlist *env);
/* Passes signals on until the command has ended. *status is as waitpid() gives it. False,
 * with errno, if execvp() has failed. */
bool job_wait(struct job *job, int *status);
/* Lets signals act on cudaenv itself again. */
void job_release_signals(const struct job *job);
