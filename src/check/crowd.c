#include "check/crowd.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	AT_ONCE = 64,
	GRACE_SECONDS = 2,
	OUTPUT_LIMIT = 1 << 20,
};

static _Noreturn void become(const struct member *member, const struct strlist *env, int out,
                             int errors)
{
	/* Out of the terminal's reach: Ctrl-C ends us, and that ends the child. */
	setpgid(0, 0);
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	int in = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (in >= 0)
		dup2(in, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	execve(member->argv.items[0], member->argv.items, env->items);
	dprintf(STDERR_FILENO, "cannot run '%s': %s\n", member->argv.items[0], strerror(errno));
	_exit(127);
}

static void close_pipes(struct member *member)
{
	cleanup_close(&member->fds[0]);
	cleanup_close(&member->fds[1]);
}

static bool start(struct member *member, const struct strlist *env)
{
	int out[2] = { -1, -1 };
	int errors[2] = { -1, -1 };
	member->pid = pipe2(out, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
	if (member->pid == 0)
		become(member, env, out[1], errors[1]);
	if (member->pid < 0)
		strbuf_printf(&member->errors, "cannot run '%s': %s\n", member->argv.items[0],
		              strerror(errno));
	cleanup_close(&out[1]);
	cleanup_close(&errors[1]);
	member->fds[0] = out[0];
	member->fds[1] = errors[0];
	member->began = clock_seconds();
	member->status = 127;
	if (member->pid < 0)
		close_pipes(member);
	return member->pid > 0;
}

/* Takes what is there, without waiting. */
static void drain(int *fd, struct strbuf *into)
{
	char chunk[16384];
	while (*fd >= 0 && into->length < OUTPUT_LIMIT &&
	       poll(&(struct pollfd){ *fd, POLLIN, 0 }, 1, 0) > 0) {
		ssize_t got = read(*fd, chunk, sizeof(chunk));
		if (got > 0) {
			strbuf_add(into, chunk, (size_t)got);
		} else {
			close(*fd);
			*fd = -1;
		}
	}
}

/* Whether it is still running. */
static bool tend(struct member *member, struct crowd_limits limits)
{
	int status = 0;
	double now = clock_seconds();
	bool ended = waitpid(member->pid, &status, WNOHANG) != 0;
	drain(&member->fds[0], &member->output);
	drain(&member->fds[1], &member->errors);
	if (ended) {
		member->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	} else if (member->timed_out && now > member->stopped + GRACE_SECONDS) {
		kill(-member->pid, SIGKILL);
		member->status = 128 + SIGKILL;
		ended = true;
	} else if (!member->timed_out &&
	           now > member->began +
	                           (member->output.length ? limits.to_finish : limits.to_start)) {
		kill(member->pid, SIGTERM);
		member->timed_out = true;
		member->stopped = now;
	}
	if (ended)
		close_pipes(member);
	return !ended;
}

void crowd_run(struct member *members, size_t count, const struct strlist *env,
               struct crowd_limits limits)
{
	struct member *running[AT_ONCE];
	size_t active = 0;
	signal(SIGCHLD, SIG_DFL); /* If it was ignored, the children's status would be lost. */
	for (size_t next = 0; next < count || active;) {
		for (; next < count && active < AT_ONCE; next++)
			if (members[next].argv.count && start(&members[next], env))
				running[active++] = &members[next];
		poll(NULL, 0, 20);
		for (size_t i = active; i-- > 0;)
			if (!tend(running[i], limits))
				running[i] = running[--active];
	}
}

void member_release(struct member *member)
{
	strlist_release(&member->argv);
	strbuf_release(&member->output);
	strbuf_release(&member->errors);
}
