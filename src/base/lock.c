#include "base/lock.h"

#include "base/fs.h"
#include "base/process.h"
#include "base/report.h"

#include <errno.h>
#include <sys/utsname.h>

enum {
	NOTE_LIMIT = 400
};
#define NOTE_MARK " (process "

/* Read through the descriptor, since closing another would drop a lock. */
static char *read_note(int fd)
{
	char note[NOTE_LIMIT] = "";
	ssize_t got = pread(fd, note, sizeof(note) - 1, 0);
	return got > 0 ? xstrndup(note, strcspn(note, "\n")) : NULL;
}

static char *holder_of(int fd)
{
	auto_free char *note = NULL;
	for (int tries = 0; tries < 20 && !(note = read_note(fd)); tries++)
		usleep(5000);
	return xstrdup(note && strstr(note, NOTE_MARK) ? note : "another cudaenv");
}

static bool set_lock(int fd, int command, short type)
{
	return fcntl(fd, command, &(struct flock){ .l_type = type, .l_whence = SEEK_SET }) == 0;
}

static bool is_taken(void)
{
	return errno == EAGAIN || errno == EACCES;
}

static bool holder_is_suspended(int fd)
{
	struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
	if (fcntl(fd, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK || lock.l_pid <= 0)
		return false;
	auto_free char *path = xasprintf("/proc/%ld/status", (long)lock.l_pid);
	auto_free char *status = fs_read_text(path, 1 << 16);
	return status && strstr(status, "\nState:\tT");
}

/* False with err set if we gave up, and with errno if the lock cannot be had at all. */
static bool await_lock(int fd, short type, int seconds, struct error *err)
{
	auto_free char *holder = holder_of(fd);
	if (!seconds || !holder_is_suspended(fd))
		report(REPORT_INFO, "waiting for %s", holder);
	if (!seconds)
		return set_lock(fd, F_SETLKW, type);
	double last = clock_seconds();
	double waited = 0;
	while (!set_lock(fd, F_SETLK, type)) {
		if (!is_taken())
			return false;
		if (holder_is_suspended(fd))
			return error_set(err, "%s is suspended", holder);
		if (waited > seconds)
			return error_set(err, "%s did not end in %d seconds", holder, seconds);
		usleep(50000);
		waited += clock_step(&last);
	}
	return true;
}

/* A courtesy: a full disk must not stop 'gc'. */
static void leave_note(int fd, const char *purpose)
{
	auto_free char *old = read_note(fd);
	struct utsname host;
	uname(&host);
	auto_free char *note =
	        xasprintf("%s" NOTE_MARK "%ld on %s)\n", purpose, (long)getpid(), host.nodename);
	if (!old || strstr(old, NOTE_MARK))
		fs_write_all(fd, note, strlen(note));
}

int lock_take(const char *path, const char *purpose, int seconds, struct error *err)
{
	auto_error gave_up = { 0 };
	auto_close int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
	bool held = fd >= 0 && set_lock(fd, F_SETLK, F_WRLCK);
	if (fd >= 0 && !held && is_taken())
		held = await_lock(fd, F_WRLCK, seconds, &gave_up);
	if (!held) {
		if (gave_up.message)
			error_move(err, &gave_up);
		else
			error_errno(err, "cannot lock '%s'", path);
		return -1;
	}
	auto_free char *dir = path_parent(path);
	struct stat st;
	if (fstat(fd, &st) == 0 && !st.st_size && st.st_nlink == 1)
		fs_inherit_owner(fd, dir);
	leave_note(fd, purpose);
	return fd_steal(&fd);
}

int lock_share(const char *path)
{
	/* Only a wait with a time limit fills this in. */
	auto_error unused = { 0 };
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool held = fd >= 0 && set_lock(fd, F_SETLK, F_RDLCK);
	if (fd >= 0 && !held && is_taken())
		held = await_lock(fd, F_RDLCK, LOCK_WAIT_FOR_EVER, &unused);
	return held ? fd_steal(&fd) : -1;
}

bool lock_file_is_ours(const char *path)
{
	auto_free char *note = fs_read_text(path, NOTE_LIMIT);
	return note && (!*note || strstr(note, NOTE_MARK));
}
