/* copier.h - a helper that passes one of a command's outputs on, and keeps its end.
 *
 * It is a process of its own for two reasons. A reader that stalls then holds up that one output,
 * and neither the other nor any signal. And it can stay behind for as long as the command's
 * background children write, while holding nothing else open. */
#pragma once

#include "build/helper.h"
#include "build/tail.h"

/* In memory that the copier shares with cudaenv. */
struct copier_state {
	_Atomic bool in_background; /* the shell has taken the terminal from this job */
	_Atomic int write_error; /* errno, if output was lost though its reader was still there */
	struct tail_ring tail;
};

struct copier {
	struct helper helper;
	int inlet; /* where the command writes: a pseudo-terminal if the target is a terminal */
	bool is_terminal;
	struct copier_state *state;
};

/* Starts a copier to `target`. The caller closes the inlet once the command has it. */
bool copier_start(struct copier *copier, int target);

/* Waits until all that was written so far is passed on. A limit of -1 is none. */
void copier_flush(const struct copier *copier, int milliseconds);
/* The same, when the command has ended. The copier then ends too, unless a process has its inlet.
 */
void copier_finish(const struct copier *copier, int milliseconds);
/* Whether the copier ends within this time. */
bool copier_await_end(const struct copier *copier, int milliseconds);
/* A copier that still has work goes on by itself. */
void copier_release(struct copier *copier);
