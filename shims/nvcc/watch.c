#include "watch.h"

#include "base/fs.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128,
	KEPT_ERRORS = 16 << 10,
	CHUNK = 64 << 10,
};

void real_nvcc_release(struct real_nvcc *real)
{
	free(real->program);
	strlist_release(&real->argv);
	strlist_release(&real->env);
}

int become_nvcc(const struct real_nvcc *real)
{
	auto_error err = { 0 };
	char *no_variables[] = { NULL };
	execve(real->program, real->argv.items, real->env.items ? real->env.items : no_variables);
	error_errno(&err, "cannot run '%s'", real->program);
	error_hint(&err, "run 'cudaenv check' to see what is wrong with the toolkit");
	auto_free char *text = error_text(&err);
	fprintf(stderr, "%s\n", text);
	return err.code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

struct child {
	pid_t pid;
	int signals; /* a descriptor that has ours */
	int errors;  /* the pipe from its stderr, or -1 */
	struct strbuf kept;
};

static void close_errors(struct child *child)
{
	close(child->errors);
	child->errors = -1;
}

/* Passes on what nvcc has written, and keeps the start of it. False if there was nothing. */
static bool copy_errors(struct child *child)
{
	static char chunk[CHUNK];
	ssize_t length = child->errors < 0 ? -1 : read(child->errors, chunk, sizeof(chunk));
	if (length == 0)
		close_errors(child);
	if (length <= 0)
		return false;
	size_t room = KEPT_ERRORS - child->kept.length;
	strbuf_add(&child->kept, chunk, (size_t)length < room ? (size_t)length : room);
	for (ssize_t done = 0; done < length;) {
		ssize_t written = write(STDERR_FILENO, chunk + done, (size_t)(length - done));
		if (written >= 0) {
			done += written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = STDERR_FILENO, .events = POLLOUT }, 1, -1);
		} else {
			if (errno == EPIPE) /* nvcc then finds that nobody reads. */
				close_errors(child);
			break;
		}
	}
	return true;
}

/* A daemon that a compiler cache has started may keep the pipe open, so nvcc's end is what counts.
 */
static int await_child(struct child *child, struct rusage *usage)
{
	int status = 0;
	while (wait4(child->pid, &status, WNOHANG, usage) == 0) {
		struct pollfd waits[] = { { .fd = child->signals, .events = POLLIN },
			                  { .fd = child->errors, .events = POLLIN } };
		struct signalfd_siginfo signal;
		poll(waits, ARRAY_SIZE(waits), -1);
		copy_errors(child);
		if (read(child->signals, &signal, sizeof(signal)) != sizeof(signal))
			continue;
		/* What the terminal sends has reached nvcc by itself. */
		if (signal.ssi_signo != SIGCHLD && signal.ssi_signo != SIGPIPE &&
		    signal.ssi_code != SI_KERNEL)
			kill(child->pid, (int)signal.ssi_signo);
	}
	/* A pipe holds at most one chunk, unless it was enlarged. */
	copy_errors(child);
	return status;
}

static uint64_t milliseconds_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_usec / 1000;
}

static bool errors_are_discarded(void)
{
	struct stat own;
	struct stat null;
	return fstat(STDERR_FILENO, &own) != 0 ||
	       (stat("/dev/null", &null) == 0 && S_ISCHR(own.st_mode) &&
	        own.st_rdev == null.st_rdev);
}

static void die_like(int number)
{
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, number);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }); /* Ours would replace nvcc's own. */
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
}

int watch_nvcc(const struct real_nvcc *real, struct recorded_call *record, int journal)
{
	static const int handled[] = { SIGCHLD, SIGPIPE, SIGHUP,  SIGINT,
		                       SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	sigset_t signals;
	sigset_t inherited;
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaddset(&signals, handled[i]);
	/* A terminal stays nvcc's own, for its compiler's colours; the user sees the errors there.
	 */
	int ends[2] = { -1, -1 };
	record->is_silenced = errors_are_discarded();
	if (!record->is_silenced && !isatty(STDERR_FILENO) && pipe2(ends, O_CLOEXEC) == 0)
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
	auto_close int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &inherited);
	struct child child = { signal_fd < 0 ? -1 : fork(), signal_fd, .errors = ends[0] };
	if (child.pid <= 0) { /* Where there can be no child, the call goes unrecorded. */
		if (child.pid == 0)
			prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (child.pid == 0 && ends[1] >= 0)
			dup2(ends[1], STDERR_FILENO);
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &inherited, NULL);
		return become_nvcc(real);
	}
	if (ends[1] >= 0)
		close(ends[1]);

	struct rusage usage = { 0 };
	int status = await_child(&child, &usage);
	record->status =
	        WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
	record->milliseconds = milliseconds_of(usage.ru_utime) + milliseconds_of(usage.ru_stime);
	if (record->status)
		record->errors = strbuf_detach(&child.kept);
	strbuf_release(&child.kept);
	journal_append(journal, record);
	if (WIFSIGNALED(status))
		die_like(WTERMSIG(status));
	return record->status;
}
