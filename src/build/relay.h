/* relay.h - running a command as if we had become it, while keeping the end of what it prints. */
#pragma once

#include "base/text.h"

enum {
	TAIL_LIMIT = 1 << 20
};

struct relayed {
	struct strbuf tail; /* at least the last TAIL_LIMIT bytes, and at most twice that */
	int status;         /* as a shell gives it */
	int signal;         /* that killed it, or 0 */
	bool interrupted;   /* somebody has asked us to stop */
};

/* Standard input and the process group are ours. Where we write to a terminal, so does the command.
 * False, with errno, if it could not be started. */
bool relay_run(struct relayed *result, char **words, const struct strlist *env);

/* Ends this process as that signal would. */
void die_by_signal(int number);

/* Keeps the end of a file in the same way. False with errno. */
bool tail_read(struct strbuf *tail, int fd);
