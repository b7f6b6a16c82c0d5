/* outputs.h - seeing what a command prints, in the way that disturbs it least.
 *
 *   A regular file                          The command gets it, and its new part is read back.
 *   A terminal, pipe, socket or /dev/null   A copier stands in between. A write to these fails only
 *                                           if the reader has gone, which a copier can pass back.
 *   Anything else, such as /dev/full        The command gets it, and nothing is seen. */
#pragma once

#include "build/copier.h"

enum watch {
	WATCH_NOTHING,
	WATCH_FILE,
	WATCH_COPY,
};

struct output {
	int fd; /* STDOUT_FILENO or STDERR_FILENO */
	enum watch watch;
	struct copier copier;
	struct {
		int reader;
		off_t start, size;    /* where the command begins to write, and the size then */
		struct strbuf before; /* what precedes `start`, to tell if the file is begun anew */
	} file;
};

/* All zero watches nothing. */
struct outputs {
	struct output *items;
	size_t count;   /* 1 if stdout and stderr are one, which keeps their order */
	bool are_one;   /* stdout and stderr lead to the same place */
	bool is_stored; /* what goes to stdout is kept or read by a program */
};

/* Starts to watch. What cannot be watched is handed to the command as it is. */
void outputs_watch(struct outputs *outputs);
/* In the command's process: puts the copiers' inlets in place of stdout and stderr. */
void outputs_connect(const struct outputs *outputs);
/* In cudaenv, once the command's process exists. */
void outputs_close_inlets(struct outputs *outputs);

/* The command has stopped, and the shell is about to take the terminal back. */
void outputs_suspend(const struct outputs *outputs);
/* The job goes on, in the foreground or in the background. */
void outputs_resume(const struct outputs *outputs);

/* The command has ended: waits until its output is passed on, for as long as the reader takes if
 * `patiently`, else briefly. Returns an errno if output was lost, else 0. */
int outputs_finish(const struct outputs *outputs, bool patiently);
/* Gives a filter that the command has left behind, as in '2> >(tee log)', a moment to finish. */
void outputs_linger(const struct outputs *outputs);
/* Appends the end of stdout, and then of stderr. */
void outputs_read(const struct outputs *outputs, struct strbuf *tail);
/* Whether stdout may now hold data that a second run would add to. A terminal and /dev/null hold
 * nothing, and stdout that is mixed with stderr is a log, where a second run is no harm. */
bool outputs_hold_data(const struct outputs *outputs);

void outputs_release(struct outputs *outputs);
