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
	OUTPUT_LIMIT = 256 << 20
};

static const int interruptions[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static volatile sig_atomic_t running_group;

double clock_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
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
	prctl(PR_SET_PDEATHSIG, SIGKILL);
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

static void drain(struct pollfd *source, struct strbuf *into)
{
	char chunk[16384];
	if (source->fd < 0 || !source->revents)
		return;
	ssize_t got = read(source->fd, chunk, sizeof(chunk));
	if (got <= 0)
		source->fd = -1;
	else if (into->length < OUTPUT_LIMIT)
		strbuf_add(into, chunk, (size_t)got);
}

/* Ends when the child has, even if something that it started still holds the pipes. */
static void collect(struct process *process, pid_t child, int out, int errors)
{
	struct pollfd sources[] = { { out, POLLIN, 0 }, { errors, POLLIN, 0 } };
	double deadline = clock_seconds() + process->seconds;
	int status = 0;
	for (bool ended = false;;) {
		bool closed = sources[0].fd < 0 && sources[1].fd < 0;
		int ready = poll(sources, 2, ended ? 0 : closed ? 1 : 100);
		if (ready > 0) {
			drain(&sources[0], &process->output);
			drain(&sources[1], &process->errors);
		} else if (ended) {
			break;
		}
		ended = ended || waitpid(child, &status, WNOHANG) != 0;
		if (process->seconds && clock_seconds() > deadline) {
			/* Not waited for: a process stuck in a hung driver may never end. */
			kill(-child, SIGKILL);
			process->timed_out = true;
			process->status = 128 + SIGKILL;
			return;
		}
	}
	process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

struct pipe_ends {
	int fd[2];
};

static void close_end(struct pipe_ends *ends, int which)
{
	cleanup_close(&ends->fd[which]);
	ends->fd[which] = -1;
}

static void close_ends(struct pipe_ends *ends)
{
	close_end(ends, 0);
	close_end(ends, 1);
}

bool process_run(struct process *process, struct error *err)
{
	CLEANUP(close_ends) struct pipe_ends out = { { -1, -1 } };
	CLEANUP(close_ends) struct pipe_ends errors = { { -1, -1 } };
	CLEANUP(close_ends) struct pipe_ends failure = { { -1, -1 } };
	process->status = 127;
	if (pipe2(out.fd, O_CLOEXEC) != 0 || pipe2(errors.fd, O_CLOEXEC) != 0 ||
	    pipe2(failure.fd, O_CLOEXEC) != 0)
		return error_errno(err, "cannot run '%s'", process->argv[0]);

	catch_interruptions();
	signal(SIGCHLD, SIG_DFL); /* If it was ignored, the child's status would be lost. */
	pid_t child = fork();
	if (child < 0)
		return error_errno(err, "cannot run '%s'", process->argv[0]);
	if (child == 0)
		become_child(process, out.fd[1], errors.fd[1], failure.fd[1]);
	running_group = child;
	close_end(&out, 1);
	close_end(&errors, 1);
	close_end(&failure, 1);

	int code = 0;
	bool started = read(failure.fd[0], &code, sizeof(code)) != sizeof(code);
	collect(process, child, out.fd[0], errors.fd[0]);
	running_group = 0;
	errno = code;
	return started || error_errno(err, "cannot run '%s'", process->argv[0]);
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
