#include "build/helper.h"

#include "base/fs.h"
#include "build/descriptors.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>

/* The memory that Linux shows as the command line. */
static char *title;
static size_t title_size;

void helpers_take_title_from(int argc, char **argv)
{
	title = argv[0];
	title_size = (size_t)(strchr(argv[argc - 1], '\0') + 1 - title);
}

static void rename_self(const char *name)
{
	prctl(PR_SET_NAME, name);
	memset(title, 0, title_size);
	snprintf(title, title_size, "%s", name);
}

bool process_is_going_on(pid_t pid)
{
	auto_free char *path = xasprintf("/proc/%d/stat", (int)pid);
	auto_free char *text = fs_read_text(path, 4096);
	/* The state follows a name in parentheses, which may itself hold any character. */
	const char *state = str_after(text ? strrchr(text, ')') : NULL, ") ");
	return state && *state != 'T' && *state != 't';
}

static void close_all_but(int socket, const int *keep, size_t count)
{
	for (int first = 0;;) {
		int next_kept = socket >= first ? socket : INT_MAX;
		for (size_t i = 0; i < count; i++)
			if (keep[i] >= first && keep[i] < next_kept)
				next_kept = keep[i];
		if (next_kept > first)
			descriptors_close(first, next_kept - 1);
		if (next_kept == INT_MAX)
			return;
		first = next_kept + 1;
	}
}

bool helper_fork(struct helper *helper, const char *name, const int *keep, size_t count)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return false;
	auto_close int parents_end = ends[0];
	auto_close int helpers_end = ends[1];

	sigset_t all;
	sigset_t before;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	pid_t pid = fork();
	if (pid != 0) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		if (pid > 0)
			*helper = (struct helper){ pid, fd_steal(&parents_end) };
		return pid > 0;
	}
	descriptor_close(&parents_end);
	*helper = (struct helper){ 0, fd_steal(&helpers_end) };
	close_all_but(helper->socket, keep, count);
	rename_self(name);
	return true;
}

bool helper_send(const struct helper *helper, int message)
{
	return send(helper->socket, &message, sizeof(message), MSG_NOSIGNAL) > 0;
}

bool helper_receive(const struct helper *helper, int *message, int milliseconds)
{
	struct pollfd ready = { .fd = helper->socket, .events = POLLIN };
	return poll(&ready, 1, milliseconds) > 0 &&
	       recv(helper->socket, message, sizeof(*message), 0) > 0;
}
