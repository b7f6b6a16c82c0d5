/* Preloaded into cudaenv, this counts the calls that change the disk, and breaks one of them:
 *   FAULT_AT=N with FAULT=kill   SIGKILL in place of the Nth
 *   FAULT_AT=N with FAULT=full   ENOSPC from the Nth on, for those that need space
 *   FAULT=no-links               as on a filesystem without hard links or exchanging renames
 *   FAULT=swap                   while a directory named FAULT_DIR is emptied, a link to FAULT_LINK
 *                                takes its place
 *   FAULT=sigpipe                each send() raises SIGPIPE, as TLS does on a closed connection
 *   FAULT=early-hangup           the first read of a pseudo-terminal reports a hangup
 * FAULT_LOG names a file that gets one line for each call. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* ASan makes its log's directory while it starts, when no function that it wraps may be called. */
static bool started;

__attribute__((constructor)) static void start(void)
{
	started = true;
}

static bool is_fault(const char *name)
{
	const char *fault = getenv("FAULT");
	return fault && strcmp(fault, name) == 0;
}

static void log_step(const char *call, const char *path)
{
	char line[1200];
	const char *log = getenv("FAULT_LOG");
	int length = snprintf(line, sizeof(line), "%s %.1000s\n", call, path);
	long fd =
	        log ? syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CREAT, 0644) : -1;
	if (fd >= 0) {
		syscall(SYS_write, fd, line, length);
		syscall(SYS_close, fd);
	}
}

/* Whether the call is to fail. Children, such as compilers, are left alone. */
static bool step(const char *call, const char *path, bool needs_space)
{
	static atomic_long count;
	if (!started || strcmp(program_invocation_short_name, "cudaenv") != 0)
		return false;
	log_step(call, path);
	const char *at = getenv("FAULT_AT");
	if (!at || ++count < strtol(at, NULL, 10))
		return false;
	if (is_fault("kill"))
		raise(SIGKILL);
	if (needs_space)
		errno = ENOSPC;
	return needs_space;
}

static int open_at(int dir, const char *path, int flags, va_list args)
{
	mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
	if (flags & O_CREAT && faccessat(dir, path, F_OK, 0) != 0 && step("create", path, true))
		return -1;
	return REAL(openat)(dir, path, flags, mode);
}

int open(const char *path, int flags, ...)
{
	va_list args;
	va_start(args, flags);
	int fd = open_at(AT_FDCWD, path, flags, args);
	va_end(args);
	return fd;
}

int openat(int dir, const char *path, int flags, ...)
{
	va_list args;
	va_start(args, flags);
	int fd = open_at(dir, path, flags, args);
	va_end(args);
	return fd;
}

ssize_t read(int fd, void *data, size_t size)
{
	static bool done;
	unsigned number;
	if (started && !done && is_fault("early-hangup") && ioctl(fd, TIOCGPTN, &number) == 0) {
		done = true;
		errno = EIO;
		return -1;
	}
	return syscall(SYS_read, fd, data, size);
}

ssize_t write(int fd, const void *data, size_t size)
{
	struct stat st;
	if (fd > 2 && fstat(fd, &st) == 0 && S_ISREG(st.st_mode) && step("write", "", true))
		return -1;
	return REAL(write)(fd, data, size);
}

int mkdir(const char *path, mode_t mode)
{
	return step("mkdir", path, true) ? -1 : (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

int mkdirat(int dir, const char *path, mode_t mode)
{
	return step("mkdir", path, true) ? -1 : REAL(mkdirat)(dir, path, mode);
}

int symlink(const char *target, const char *path)
{
	return step("symlink", path, true) ? -1 : REAL(symlink)(target, path);
}

int symlinkat(const char *target, int dir, const char *path)
{
	return step("symlink", path, true) ? -1 : REAL(symlinkat)(target, dir, path);
}

int linkat(int from_dir, const char *from, int to_dir, const char *to, int flags)
{
	errno = EPERM;
	if (is_fault("no-links") || step("link", to, true))
		return -1;
	return REAL(linkat)(from_dir, from, to_dir, to, flags);
}

int rename(const char *from, const char *to)
{
	return step("rename", to, false) ? -1 : REAL(rename)(from, to);
}

int renameat2(int from_dir, const char *from, int to_dir, const char *to, unsigned flags)
{
	errno = EINVAL;
	if (is_fault("no-links") || getenv("FAULT_NO_EXCHANGE") || step("rename", to, false))
		return -1;
	return REAL(renameat2)(from_dir, from, to_dir, to, flags);
}

int unlink(const char *path)
{
	struct stat st;
	return lstat(path, &st) == 0 && step("unlink", path, false) ? -1 : REAL(unlink)(path);
}

static void swap_in_link(int dir, const char *path)
{
	static bool done;
	char whole[4096];
	char aside[4200];
	char real[4096];
	const char *name = getenv("FAULT_DIR");
	const char *target = getenv("FAULT_LINK");
	snprintf(whole, sizeof(whole), "/proc/self/fd/%d/%s", dir, path);
	if (done || !name || !target || !realpath(*path == '/' ? path : whole, real))
		return;
	*strrchr(real, '/') = '\0';
	if (strcmp(basename(real), name) != 0)
		return;
	snprintf(aside, sizeof(aside), "%s.moved", real);
	done = rename(real, aside) == 0 && symlink(target, real) == 0;
	if (done)
		fputs("swapped\n", stderr);
}

int unlinkat(int dir, const char *path, int flags)
{
	if (is_fault("swap"))
		swap_in_link(dir, path);
	return step("unlink", path, false) ? -1 : REAL(unlinkat)(dir, path, flags);
}

/* Only counted: the order matters to the tests, and real syncs would make them slow. */
int fsync(int fd)
{
	(void)fd;
	return step("sync", "file", true) ? -1 : 0;
}

int syncfs(int fd)
{
	(void)fd;
	return step("sync", "filesystem", true) ? -1 : 0;
}

ssize_t send(int fd, const void *data, size_t length, int flags)
{
	if (is_fault("sigpipe"))
		raise(SIGPIPE);
	return REAL(send)(fd, data, length, flags);
}
