/* helper.h - small processes that work beside a command, each with a socket to cudaenv. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

struct helper {
	pid_t pid;  /* 0 in the helper itself */
	int socket; /* to the other side; it keeps messages apart */
};

/* For main(), before any helper is started: a helper writes its name over these arguments. */
void helpers_take_title_from(int argc, char **argv);

/* Forks, and returns true in both processes; false, with errno, if it cannot. The helper has every
 * signal blocked, holds no descriptor but its socket and those in `keep`, and ends with _exit().
 *
 * `ps` shows it as `name` alone. So `pkill cudaenv`, with or without -f, does not reach it. */
bool helper_fork(struct helper *helper, const char *name, const int *keep, size_t count);

/* Sends a number to the other side. False if that side has ended. */
bool helper_send(const struct helper *helper, int message);
/* Waits for a number from the other side; a limit of -1 is none. False if none has come. */
bool helper_receive(const struct helper *helper, int *message, int milliseconds);

/* Whether the process exists, and is not stopped. */
bool process_is_going_on(pid_t pid);
