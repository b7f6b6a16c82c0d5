#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	OUTPUT_LIMIT = 256 << 20,
	AT_ONCE = 64,
	GRACE_SECONDS = 2,
};

struct child {
	struct process *process;
	pid_t pid;
	int fds[2]; /* its output and its errors; -1 once closed */
	double seconds, seconds_at_signal;
};

static const int interruptions[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
/* A child that needs SIGTERM gets it from the kernel instead, when we die. */
static volatile sig_atomic_t running_group;

double clock_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_step(double *last)
{
	static const double longest = 0.5;
	double step = clock_seconds() - *last;
	*last += step;
	return step < longest ? step : longest;
}

static void end_together(int number)
{
	if (running_group > 0)
		kill(-running_group, SIGKILL);
	signal(number, SIG_DFL);
	raise(number);
}

/* A signal that our parent told us to ignore, as nohup does, stays ignored. */
static void catch_interruptions(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(interruptions); i++)
		if (signal(interruptions[i], end_together) == SIG_IGN)
			signal(interruptions[i], SIG_IGN);
}

static _Noreturn void become_child(const struct process *process, int out, int errors, int failure)
{
	setpgid(0, 0);
	if (process->needs_sigterm)
		signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, process->needs_sigterm ? SIGTERM : SIGKILL);
	int in = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (in >= 0)
		dup2(in, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(process->split_output ? errors : out, STDERR_FILENO);
	if (!process->dir || chdir(process->dir) == 0)
		execve(process->argv[0], (char *const *)process->argv,
		       process->env ? process->env->items : environ);
	int code = errno;
	_exit(write(failure, &code, sizeof(code)) < 0 ? 126 : 127);
}

struct pipe_ends {
	int fd[2];
};

static void close_end(int *fd)
{
	cleanup_close(fd);
	*fd = -1;
}

static void close_ends(struct pipe_ends *ends)
{
	close_end(&ends->fd[0]);
	close_end(&ends->fd[1]);
}

static bool start(struct child *child, struct process *process)
{
	CLEANUP(close_ends) struct pipe_ends out = { { -1, -1 } };
	CLEANUP(close_ends) struct pipe_ends errors = { { -1, -1 } };
	CLEANUP(close_ends) struct pipe_ends failure = { { -1, -1 } };
	bool piped = pipe2(out.fd, O_CLOEXEC) == 0 && pipe2(errors.fd, O_CLOEXEC) == 0 &&
	             pipe2(failure.fd, O_CLOEXEC) == 0;
	pid_t pid = piped ? fork() : -1;
	process->status = 127;
	if (pid < 0) {
		process->start_error = errno;
		return false;
	}
	if (pid == 0)
		become_child(process, out.fd[1], errors.fd[1], failure.fd[1]);
	if (!process->needs_sigterm)
		running_group = pid;
	close_end(&failure.fd[1]);
	if (read(failure.fd[0], &process->start_error, sizeof(int)) != sizeof(int))
		process->start_error = 0;
	*child = (struct child){
		process, pid, { fd_steal(&out.fd[0]), fd_steal(&errors.fd[0]) }, 0, 0
	};
	return true;
}

/* Takes what is there, without waiting, and no more than a pipe holds. */
static void drain(int *fd, struct strbuf *into)
{
	char chunk[16384];
	for (int reads = 0; reads < 64 && poll(&(struct pollfd){ *fd, POLLIN, 0 }, 1, 0) > 0;
	     reads++) {
		ssize_t got = read(*fd, chunk, sizeof(chunk));
		if (got <= 0)
			close_end(fd);
		else if (into->length < OUTPUT_LIMIT)
			strbuf_add(into, chunk, (size_t)got);
	}
}

static bool is_overdue(const struct child *child)
{
	const struct process *process = child->process;
	int limit = process->seconds;
	if (process->seconds_to_first_output && !process->output.length)
		limit = process->seconds_to_first_output;
	return limit && child->seconds > limit;
}

/* Whether it is still running. It has ended even if something that it started holds the pipes. */
static bool tend(struct child *child)
{
	struct process *process = child->process;
	int status = 0;
	bool ended = waitpid(child->pid, &status, WNOHANG) != 0;
	drain(&child->fds[0], &process->output);
	drain(&child->fds[1], &process->errors);
	if (ended) {
		process->status =
		        WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
		return false;
	}
	if (!process->timed_out && is_overdue(child)) {
		process->timed_out = true;
		child->seconds_at_signal = child->seconds;
		if (process->needs_sigterm)
			kill(child->pid, SIGTERM);
	}
	if (!process->timed_out ||
	    (process->needs_sigterm && child->seconds < child->seconds_at_signal + GRACE_SECONDS))
		return true;
	/* Not waited for: a process stuck in a hung driver may never end. */
	kill(-child->pid, SIGKILL);
	process->status = 128 + SIGKILL;
	return false;
}

static void await_any(const struct child *children, size_t count)
{
	struct pollfd sources[2 * AT_ONCE];
	int milliseconds = 100;
	for (size_t i = 0; i < 2 * count; i++) {
		const int *fds = children[i / 2].fds;
		sources[i] = (struct pollfd){ fds[i % 2], POLLIN, 0 };
		if (fds[0] < 0 && fds[1] < 0) /* It is about to end. */
			milliseconds = 1;
	}
	if (count)
		poll(sources, 2 * count, milliseconds);
}

void processes_run(struct process *processes, size_t count)
{
	struct child running[AT_ONCE];
	size_t active = 0;
	double last = clock_seconds();
	catch_interruptions();
	signal(SIGCHLD, SIG_DFL); /* If it was ignored, the children's status would be lost. */
	for (size_t next = 0; next < count || active;) {
		for (; next < count && active < AT_ONCE; next++)
			if (processes[next].argv && start(&running[active], &processes[next]))
				active++;
		await_any(running, active);
		double step = clock_step(&last);
		for (size_t i = active; i-- > 0;) {
			running[i].seconds += step;
			if (tend(&running[i]))
				continue;
			close_end(&running[i].fds[0]);
			close_end(&running[i].fds[1]);
			running[i] = running[--active];
		}
	}
	running_group = 0;
}

bool process_run(struct process *process, struct error *err)
{
	processes_run(process, 1);
	errno = process->start_error;
	return !errno || error_errno(err, "cannot run '%s'", process->argv[0]);
}

bool process_succeeds(struct process *process)
{
	auto_error err = { 0 };
	if (process_run(process, &err))
		return process->status == 0;
	strbuf_puts(&process->output, err.message);
	return false;
}

void process_release(struct process *process)
{
	strbuf_release(&process->output);
	strbuf_release(&process->errors);
}
