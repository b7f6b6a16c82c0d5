/* helper.h - small processes that work beside a command, each with a socket to cudaenv. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

struct helper {
	pid_t pid;  /* 0 in the helper itself */
	int socket; /* to the other side; it keeps messages apart */
};

/* Forks, and returns true in both processes; false, with errno, if it cannot. The helper has every
 * signal blocked, holds no descriptor but its socket and those in `keep`, and ends with _exit().
 *
 * `ps` shows it as `name` alone. So `pkill cudaenv`, with or without -f, does not reach it. */
bool helper_fork(struct helper *helper, const char *name, const int *keep, size_t count);

/* Sends a number to the other side. False if that side has ended. */
bool helper_send(const struct helper *helper, int message);
/* Waits for a number from the other side; a limit of -1 is none. False if none has come. */
bool helper_receive(const struct helper *helper, int *message, int milliseconds);

/* Fields of /proc/PID/stat, by their numbers in proc(5). */
enum stat_field {
	STAT_STATE = 3,
	STAT_ARGUMENTS_START = 48,
	STAT_ARGUMENTS_END = 49,
};

/* One field of /proc/PID/stat, or NULL if there is no such process. The caller frees it. */
char *process_stat_field(pid_t pid, enum stat_field field);
