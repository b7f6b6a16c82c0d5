#include "build/relay.h"

#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum {
	CHUNK = 65536,
	LINGER_MS =
	        50, /* for the last of the output, if something else still holds the other end */
};

static const int handled[] = { SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
	                       SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD, SIGPIPE };

/* The command writes to `inner`; we read `outer`, and write to `target`. All are -1 where there is
 * none. */
struct channel {
	int inner, outer, target;
};

/* For the handler. */
static struct channel channels[2];
static volatile pid_t child;
static volatile sig_atomic_t interrupted;

static void copy_size(const struct channel *channel)
{
	struct winsize size;
	if (channel->outer >= 0 && ioctl(channel->target, TIOCGWINSZ, &size) == 0)
		ioctl(channel->outer, TIOCSWINSZ, &size);
}

/* What the terminal sends reaches the whole group by itself. */
static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	int saved = errno;
	if (number == SIGWINCH) {
		copy_size(&channels[0]);
		copy_size(&channels[1]);
	}
	if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
		interrupted = 1;
	bool is_ours = number == SIGCHLD || number == SIGPIPE;
	bool from_terminal = info->si_code > 0 && (number == SIGINT || number == SIGQUIT);
	if (child > 0 && !is_ours && !from_terminal)
		kill(child, number);
	errno = saved;
}

static bool open_terminal(struct channel *channel)
{
	struct termios mode;
	auto_close int outer = tcgetattr(channel->target, &mode) == 0
	                               ? posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)
	                               : -1;
	const char *name = outer >= 0 && unlockpt(outer) == 0 ? ptsname(outer) : NULL;
	channel->inner = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
	if (channel->inner < 0)
		return false;
	channel->outer = fd_steal(&outer);
	mode.c_oflag &= ~(tcflag_t)OPOST; /* The real terminal does that. */
	tcsetattr(channel->inner, TCSANOW, &mode);
	copy_size(channel);
	return true;
}

/* With no channel, the command writes to the target itself. */
static void open_channel(struct channel *channel, int target)
{
	int ends[2];
	*channel = (struct channel){ -1, -1, target };
	if (target < 0 || open_terminal(channel) || isatty(target) || pipe2(ends, O_CLOEXEC) != 0)
		return;
	channel->outer = ends[0];
	channel->inner = ends[1];
}

/* Returns whether one channel serves both, which keeps their order. */
static bool open_channels(void)
{
	struct stat out;
	struct stat errors;
	bool are_open = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0;
	bool shared = are_open && out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
	open_channel(&channels[0], are_open ? STDOUT_FILENO : -1);
	open_channel(&channels[1], are_open && !shared ? STDERR_FILENO : -1);
	return shared;
}

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(fd_steal(fd));
}

static void tail_add(struct strbuf *tail, const char *data, size_t length)
{
	if (tail->length + length > (size_t)2 * TAIL_LIMIT) {
		memmove(tail->data, tail->data + tail->length - TAIL_LIMIT, TAIL_LIMIT);
		tail->length = TAIL_LIMIT;
	}
	strbuf_add(tail, data, length);
}

bool tail_read(struct strbuf *tail, int fd)
{
	char chunk[CHUNK];
	ssize_t got;
	while ((got = read(fd, chunk, sizeof(chunk))) > 0)
		tail_add(tail, chunk, (size_t)got);
	return got == 0;
}

static bool write_out(int fd, const char *data, size_t length)
{
	while (length) {
		ssize_t done = write(fd, data, length);
		if (done < 0 && errno != EINTR && errno != EAGAIN)
			return false;
		if (done < 0)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		data += done > 0 ? done : 0;
		length -= done > 0 ? (size_t)done : 0;
	}
	return true;
}

/* Waits for output or a signal, and returns how many bytes it passed on; -1 if it had to wait in
 * vain. When our reader is gone, the command's write fails as it would have without us. */
static ssize_t pump(struct strbuf *tail, int milliseconds)
{
	struct pollfd ready[] = { { .fd = channels[0].outer, .events = POLLIN },
		                  { .fd = channels[1].outer, .events = POLLIN } };
	struct timespec limit = { .tv_nsec = milliseconds * 1000000L };
	sigset_t mask;
	ssize_t total = 0;
	sigprocmask(SIG_SETMASK, NULL, &mask);
	sigdelset(&mask, SIGCHLD);
	if (ppoll(ready, ARRAY_SIZE(ready), milliseconds ? &limit : NULL, &mask) == 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(ready); i++) {
		char chunk[CHUNK];
		ssize_t got = ready[i].revents ? read(ready[i].fd, chunk, sizeof(chunk)) : 0;
		if (got > 0)
			tail_add(tail, chunk, (size_t)got);
		if (ready[i].revents &&
		    (got <= 0 || !write_out(channels[i].target, chunk, (size_t)got)))
			close_end(&channels[i].outer);
		total += got > 0 ? got : 0;
	}
	return total;
}

static bool is_open(void)
{
	return channels[0].outer >= 0 || channels[1].outer >= 0;
}

/* What the command has left running, such as a compiler's server, keeps its output without keeping
 * us. */
static void drain(struct strbuf *tail)
{
	for (ssize_t total = 0, rounds = 0, got = 0;
	     is_open() && got >= 0 && total < TAIL_LIMIT && rounds < 64; rounds++) {
		got = pump(tail, LINGER_MS);
		total += got;
	}
	if (is_open() && fork() == 0) {
		while (is_open())
			pump(tail, 0);
		_exit(0);
	}
	close_end(&channels[0].outer);
	close_end(&channels[1].outer);
}

struct dispositions {
	struct sigaction actions[ARRAY_SIZE(handled)];
	sigset_t mask;
};

/* They stay blocked until there is a child to pass them to. */
static void take_signals(struct dispositions *saved)
{
	struct sigaction ours = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &saved->mask);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		sigaction(handled[i], NULL, &saved->actions[i]);
		if (saved->actions[i].sa_handler != SIG_IGN || handled[i] == SIGCHLD)
			sigaction(handled[i], &ours, NULL);
	}
}

static void restore_signals(const struct dispositions *saved)
{
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaction(handled[i], &saved->actions[i], NULL);
	sigprocmask(SIG_SETMASK, &saved->mask, NULL);
}

/* If it cannot, it writes errno to `report`. */
static _Noreturn void become(char **words, const struct strlist *env, bool shared, int report)
{
	char *none[] = { NULL };
	const struct channel *for_errors = &channels[shared ? 0 : 1];
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (channels[0].inner >= 0)
		dup2(channels[0].inner, STDOUT_FILENO);
	if (for_errors->inner >= 0)
		dup2(for_errors->inner, STDERR_FILENO);
	environ = env->items ? env->items : none;
	execvp(*words, words);
	int why = errno;
	fs_write_all(report, &why, sizeof(why));
	_exit(1);
}

bool relay_run(struct relayed *result, char **words, const struct strlist *env)
{
	struct dispositions saved;
	int report[2];
	fflush(NULL);
	bool shared = open_channels();
	if (pipe2(report, O_CLOEXEC) != 0)
		return false;
	take_signals(&saved);
	child = fork();
	int why = child < 0 ? errno : 0;
	if (child == 0) {
		restore_signals(&saved);
		become(words, env, shared, report[1]);
	}
	close_end(&report[1]);
	close_end(&channels[0].inner);
	close_end(&channels[1].inner);
	if (read(report[0], &why, sizeof(why)) < 0)
		why = errno;
	close_end(&report[0]);

	/* SIGCHLD comes only while we wait, so that it cannot slip in before. */
	sigset_t running = saved.mask;
	int status = 0;
	sigaddset(&running, SIGCHLD);
	sigprocmask(SIG_SETMASK, &running, NULL);
	while (child > 0 && waitpid(child, &status, WNOHANG) == 0)
		pump(&result->tail, 0);
	child = 0;
	drain(&result->tail);
	restore_signals(&saved);
	result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	result->status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
	result->interrupted = interrupted;
	errno = why;
	return !why;
}

void die_by_signal(int number)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	signal(number, SIG_DFL);
	raise(number);
}
