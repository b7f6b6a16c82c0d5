/* terminal.h - a pseudo-terminal that stands in for the user's, as a command's output.
 *
 * Only stdout and stderr are replaced. The command keeps the real terminal as its stdin and as
 * /dev/tty, so typing ahead, passwords, Ctrl-C and job control need no imitation. But a program can
 * do three more things with its output, and terminal_tend() makes up for each: it can ask for the
 * window's size, set the terminal's modes (curses does), and read keys (less and more do). */
#pragma once

#include <stdbool.h>
#include <termios.h>

struct terminal {
	int real;
	int master, slave;      /* of the stand-in */
	struct termios initial; /* the stand-in's modes at the start */
	struct termios copied;  /* and when they were last copied to the real terminal */
	bool keys_were_waiting; /* at the last look, and nobody has read them */
	/* The processor time at which 'more' counts as spinning; 0 until a key waits for it. */
	long spun_at_ms;
};

/* Opens a stand-in for `real`. The caller closes master and slave. */
bool terminal_open(struct terminal *terminal, int real);

/* Whether `fd` is our controlling terminal, and another process group is in its foreground. */
bool terminal_is_anothers(int fd);

/* These two are for a helper, which has every signal blocked. `in_background` is where the shell
 * last put the job. There, the job is stopped wherever the real terminal would have stopped the
 * command, and they wait until it is in the foreground again. */

/* Passes on the size, the modes and any keys. Nothing announces a change, so call it often. */
void terminal_tend(struct terminal *terminal, bool in_background);
/* Gives the real terminal the modes for which the command has written its output. */
void terminal_before_write(struct terminal *terminal, bool in_background);
