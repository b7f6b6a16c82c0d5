/* inputs.h - whether a command can be given the same input a second time.
 *
 * Its inputs are stdin and every other inherited file or pipe that it can read, as with '<(...)'.
 * A file can be rewound, and a terminal or another device has nothing to use up. A pipe serves
 * again only if the command has taken nothing out of it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct watched_input {
	int fd;
	bool is_file;
	off_t offset; /* of a file, at the start */
	int waiting;  /* bytes in a pipe or socket, at the start */
	bool grows;   /* more may have been written to it since */
	int listener; /* the pipe opened again, which raises SIGIO on each write; or -1 */
};

struct inputs {
	struct watched_input *items;
	size_t count;
};

/* Notes where each input stands. SIGIO must be blocked until inputs_stop_listening(). */
void inputs_mark(struct inputs *inputs);
/* Takes note of a signal that tells of a write to one of the pipes. False for any other signal. */
bool inputs_hear(struct inputs *inputs, const siginfo_t *info);
void inputs_stop_listening(struct inputs *inputs);

/* Whether the command may have read something that cannot be put back. */
bool inputs_are_used_up(const struct inputs *inputs);
/* Puts each file back to where it stood. */
void inputs_rewind(const struct inputs *inputs);
void inputs_release(struct inputs *inputs);
