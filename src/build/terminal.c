#include "build/terminal.h"

#include "base/fs.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <time.h>

enum {
	RETRY_MS = 50,
	SPIN_MS = 10, /* far more processor time than 'more' needs for a page */
};

bool terminal_is_anothers(int fd)
{
	pid_t foreground = tcgetpgrp(fd);
	return foreground > 0 && foreground != getpgrp();
}

/* Returns whether the size has changed. */
static bool copy_size(const struct terminal *terminal)
{
	struct winsize real;
	struct winsize own;
	return ioctl(terminal->real, TIOCGWINSZ, &real) == 0 &&
	       ioctl(terminal->master, TIOCGWINSZ, &own) == 0 &&
	       memcmp(&real, &own, sizeof(real)) != 0 &&
	       ioctl(terminal->master, TIOCSWINSZ, &real) == 0;
}

bool terminal_open(struct terminal *terminal, int real)
{
	struct termios mode;
	auto_close int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	const char *name = master >= 0 && unlockpt(master) == 0 ? ptsname(master) : NULL;
	auto_close int slave = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
	if (slave < 0 || tcgetattr(real, &mode) != 0)
		return false;

	/* The real terminal processes the output, so the stand-in must not. */
	mode.c_oflag &= ~(tcflag_t)OPOST;
	/* Behind a prompt, these modes are the line editor's. 'fg' will bring back the usual ones.
	 */
	if (terminal_is_anothers(real)) {
		mode.c_lflag |= ICANON | ECHO;
		mode.c_iflag |= ICRNL;
	}
	if (tcsetattr(slave, TCSANOW, &mode) != 0 || tcgetattr(slave, &mode) != 0)
		return false;
	*terminal = (struct terminal){ real, fd_steal(&master), fd_steal(&slave), mode, mode, false,
		                       0 };
	copy_size(terminal);
	return true;
}

static void on_refusal(int number)
{
	(void)number;
}

/* Lets the kernel treat us as any background job that disturbs the terminal: it sends SIGTTOU to
 * our process group, which stops the command. False if the job has no shell to continue it. */
static bool await_foreground(const struct terminal *terminal)
{
	struct sigaction inherited;
	sigaction(SIGTTOU, NULL, &inherited);
	if (inherited.sa_handler == SIG_IGN)
		return true;

	sigset_t refusal;
	sigemptyset(&refusal);
	sigaddset(&refusal, SIGTTOU);
	sigaction(SIGTTOU, &(struct sigaction){ .sa_handler = on_refusal }, NULL);
	sigprocmask(SIG_UNBLOCK, &refusal, NULL);
	int result;
	while ((result = tcdrain(terminal->real)) != 0 && errno == EINTR)
		poll(NULL, 0, RETRY_MS);
	sigprocmask(SIG_BLOCK, &refusal, NULL);
	return result == 0;
}

static bool same_modes(const struct termios *a, const struct termios *b)
{
	return a->c_iflag == b->c_iflag && a->c_oflag == b->c_oflag && a->c_lflag == b->c_lflag &&
	       memcmp(a->c_cc, b->c_cc, sizeof(a->c_cc)) == 0;
}

/* Gives `real` those bits of `wanted` that differ from either of the earlier values. */
static tcflag_t merge_flags(tcflag_t real, tcflag_t wanted, tcflag_t initial, tcflag_t copied)
{
	tcflag_t changed = (wanted ^ initial) | (wanted ^ copied);
	return (real & ~changed) | (wanted & changed);
}

/* Copies only what the command has changed, since others may be setting the real terminal's modes
 * at the same time: the command itself through stdin, or a pager further down the pipeline. */
static void copy_modes(struct terminal *terminal, bool in_background)
{
	const struct termios *initial = &terminal->initial;
	const struct termios *copied = &terminal->copied;
	struct termios wanted;
	struct termios real;
	if (tcgetattr(terminal->slave, &wanted) != 0 || same_modes(&wanted, copied))
		return;
	if (in_background && !await_foreground(terminal))
		return;
	if (tcgetattr(terminal->slave, &wanted) != 0 || tcgetattr(terminal->real, &real) != 0)
		return;

	/* OPOST is off on the stand-in by our own doing, so its value there says nothing. */
	tcflag_t processing = real.c_oflag & OPOST;
	real.c_oflag = merge_flags(real.c_oflag, wanted.c_oflag, initial->c_oflag, copied->c_oflag);
	real.c_oflag = (real.c_oflag & ~(tcflag_t)OPOST) | processing;
	real.c_iflag = merge_flags(real.c_iflag, wanted.c_iflag, initial->c_iflag, copied->c_iflag);
	real.c_lflag = merge_flags(real.c_lflag, wanted.c_lflag, initial->c_lflag, copied->c_lflag);
	for (size_t i = 0; i < NCCS; i++)
		if (wanted.c_cc[i] != initial->c_cc[i] || wanted.c_cc[i] != copied->c_cc[i])
			real.c_cc[i] = wanted.c_cc[i];
	tcsetattr(terminal->real, TCSANOW, &real);
	terminal->copied = wanted;
}

/* Opens a terminal again, so that it can be read without blocking and without a change to the flags
 * that we share with others. */
static int open_nonblocking(const char *path)
{
	return path ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
}

/* Linux lets one process read a terminal at a time. While one waits in read(), even an empty read
 * by another would have to wait, and so it fails with EAGAIN. */
static bool is_being_read(const struct terminal *terminal)
{
	auto_close int probe = open_nonblocking(ptsname(terminal->master));
	char nothing;
	return probe >= 0 && read(probe, &nothing, 0) < 0 && errno == EAGAIN;
}

/* Whether the process writes to the stand-in, and has no other terminal from which to get keys. */
static bool has_only_stand_in(const struct terminal *terminal, const char *pid)
{
	const char *stand_in = ptsname(terminal->master);
	auto_free char *dir = xasprintf("/proc/%s/fd", pid);
	auto_strlist numbers = { 0 };
	bool writes_to_it = false;
	path_list(dir, &numbers); /* Another user's process shows nothing. */
	strlist_each (number, &numbers) {
		auto_free char *link = path_join(dir, number);
		auto_free char *file = path_read_link(link);
		if (str_eq(file, stand_in))
			writes_to_it = writes_to_it || str_to_int(number) == STDOUT_FILENO;
		else if (file && str_matches("/dev/tty* /dev/pts/* /dev/console", file))
			return false;
	}
	return writes_to_it;
}

/* POSIX has 'more' read its keys from stderr, even when stdin is a terminal. */
static bool is_more_on_stand_in(const struct terminal *terminal, const char *pid)
{
	auto_free char *comm = xasprintf("/proc/%s/comm", pid);
	auto_free char *link = xasprintf("/proc/%s/fd/%d", pid, STDERR_FILENO);
	auto_free char *file = path_read_link(link);
	return str_eq(file, ptsname(terminal->master)) && fs_starts_with(comm, "more\n");
}

/* While a key waits on stdin, a newer 'more' spins until the key reaches stderr. An older one must
 * see the key on stdin before it reads stderr, and on a loaded machine it may not have run yet. */
static bool has_spun(struct terminal *terminal, pid_t pid)
{
	clockid_t clock;
	struct timespec used;
	if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return false;
	long used_ms = used.tv_sec * 1000 + used.tv_nsec / 1000000;
	if (!terminal->spun_at_ms)
		terminal->spun_at_ms = used_ms + SPIN_MS;
	return used_ms >= terminal->spun_at_ms;
}

/* A program that waits in poll() cannot be seen to wait, as with 'git log | more'. It is known by
 * this: single keys were asked for on the stand-in, and it gets them from nowhere else. */
static bool is_being_polled(struct terminal *terminal)
{
	if (terminal->copied.c_lflag & ICANON)
		return false;
	pid_t foreground = tcgetpgrp(terminal->real);
	auto_strlist names = { 0 };
	path_list("/proc", &names);
	strlist_each (name, &names) {
		pid_t pid = str_to_int(name);
		if (pid && getpgid(pid) == foreground &&
		    (has_only_stand_in(terminal, name) ||
		     (is_more_on_stand_in(terminal, name) && has_spun(terminal, pid))))
			return true;
	}
	return false;
}

/* Moves what was typed from the real terminal to the stand-in. */
static void move_keys(const struct terminal *terminal)
{
	/* Only the foreground may read. The command may have given that to a job of its own. */
	pid_t own_group = getpgrp();
	pid_t foreground = tcgetpgrp(terminal->real);
	auto_close int real =
	        open_nonblocking(foreground > 0 ? "/dev/tty" : ttyname(terminal->real));
	if (foreground > 0)
		setpgid(0, foreground);
	char keys[256];
	ssize_t got = read(real, keys, sizeof(keys));
	setpgid(0, own_group);

	if (got > 0)
		fs_write_all(terminal->master, keys, (size_t)got);
	else if (got == 0 && (terminal->copied.c_lflag & ICANON))
		fs_write_all(terminal->master, &terminal->copied.c_cc[VEOF], 1);
}

/* Keys stay on the real terminal unless a program wants them from the stand-in. They may be meant
 * for the command's stdin, or for the shell after the command has ended. */
static void offer_keys(struct terminal *terminal)
{
	struct pollfd typed = { .fd = terminal->real, .events = POLLIN };
	bool are_waiting = poll(&typed, 1, 0) > 0 && typed.revents == POLLIN;
	if (are_waiting && (is_being_read(terminal) ||
	                    (terminal->keys_were_waiting && is_being_polled(terminal)))) {
		move_keys(terminal);
		are_waiting = false;
	}
	terminal->keys_were_waiting = are_waiting;
	if (!are_waiting)
		terminal->spun_at_ms = 0;
}

static bool stops_background_writers(const struct terminal *terminal)
{
	struct termios mode;
	return tcgetattr(terminal->real, &mode) == 0 && (mode.c_lflag & TOSTOP);
}

void terminal_before_write(struct terminal *terminal, bool in_background)
{
	copy_modes(terminal, in_background);
	if (in_background && stops_background_writers(terminal))
		await_foreground(terminal);
}

void terminal_tend(struct terminal *terminal, bool in_background)
{
	copy_modes(terminal, in_background);
	bool resized = copy_size(terminal);
	/* 'fg' gives a running job the terminal without any signal, so the terminal is asked too.
	 */
	if (in_background && terminal_is_anothers(terminal->real))
		return;
	/* The command has had the real terminal's SIGWINCH, but may have asked for the size before
	 * the stand-in had it. So it is told again. */
	pid_t foreground = tcgetpgrp(terminal->real);
	if (resized && foreground > 0)
		killpg(foreground, SIGWINCH);
	offer_keys(terminal);
}
