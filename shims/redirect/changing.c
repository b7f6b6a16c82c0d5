/* The functions that change a file or a directory without opening it for writing. guard.c says
 * which changes are refused. */
#include "redirect.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

static bool refuses(const char *path)
{
	return refuses_change(AT_FDCWD, path);
}

/* 'mkdir -p' tries each directory on its way, and expects to hear that it exists. */
static bool refuses_directory(int dir, const char *path)
{
	if (!is_guarded(dir, path) || faccessat(dir, path, F_OK, 0) != 0)
		return refuses_change(dir, path);
	errno = EEXIST;
	return true;
}

/* A hard link would share the system's file, or let the toolkit's be changed. A program that is
 * told of two filesystems makes a copy. */
static bool refuses_to_share(int dir, const char *path)
{
	if (!is_guarded(dir, path))
		return false;
	errno = EXDEV;
	return true;
}

#define CHANGES(name, parameters, refused, ...)                                                    \
	EXPORTED int name parameters;                                                              \
	int name parameters                                                                        \
	{                                                                                          \
		return (refused) ? -1 : CALL_NEXT(name, __VA_ARGS__);                              \
	}

// clang-format off
CHANGES(creat, (const char *path, mode_t mode), refuses(path), path, mode)
CHANGES(creat64, (const char *path, mode_t mode), refuses(path), path, mode)
CHANGES(mkstemp, (char *path), refuses(path), path)
CHANGES(mkstemp64, (char *path), refuses(path), path)
CHANGES(mkostemp, (char *path, int flags), refuses(path), path, flags)
CHANGES(mkostemp64, (char *path, int flags), refuses(path), path, flags)
CHANGES(mkstemps, (char *path, int suffix), refuses(path), path, suffix)
CHANGES(mkstemps64, (char *path, int suffix), refuses(path), path, suffix)
CHANGES(mkostemps, (char *path, int suffix, int flags), refuses(path), path, suffix, flags)
CHANGES(mkostemps64, (char *path, int suffix, int flags), refuses(path), path, suffix, flags)
CHANGES(truncate, (const char *path, off_t size), refuses(path), path, size)
CHANGES(truncate64, (const char *path, off64_t size), refuses(path), path, size)

CHANGES(remove, (const char *path), refuses(path), path)
CHANGES(rmdir, (const char *path), refuses(path), path)
CHANGES(unlink, (const char *path), refuses(path), path)
CHANGES(unlinkat, (int dir, const char *path, int flags), refuses_change(dir, path), dir, path, flags)

CHANGES(mkdir, (const char *path, mode_t mode), refuses_directory(AT_FDCWD, path), path, mode)
CHANGES(mkdirat, (int dir, const char *path, mode_t mode), refuses_directory(dir, path), dir, path, mode)
CHANGES(mkfifo, (const char *path, mode_t mode), refuses(path), path, mode)
CHANGES(mkfifoat, (int dir, const char *path, mode_t mode), refuses_change(dir, path), dir, path, mode)
CHANGES(mknod, (const char *path, mode_t mode, dev_t device), refuses(path), path, mode, device)
CHANGES(mknodat, (int dir, const char *path, mode_t mode, dev_t device), refuses_change(dir, path), dir, path, mode, device)
CHANGES(symlink, (const char *target, const char *path), refuses(path), target, path)
CHANGES(symlinkat, (const char *target, int dir, const char *path), refuses_change(dir, path), target, dir, path)
CHANGES(link, (const char *old, const char *path), refuses(path) || refuses_to_share(AT_FDCWD, old), old, path)
CHANGES(linkat, (int from, const char *old, int dir, const char *path, int flags),
        refuses_change(dir, path) || refuses_to_share(from, old), from, old, dir, path, flags)

CHANGES(rename, (const char *old, const char *path), refuses(old) || refuses(path), old, path)
CHANGES(renameat, (int from, const char *old, int dir, const char *path),
        refuses_change(from, old) || refuses_change(dir, path), from, old, dir, path)
CHANGES(renameat2, (int from, const char *old, int dir, const char *path, unsigned flags),
        refuses_change(from, old) || refuses_change(dir, path), from, old, dir, path, flags)

CHANGES(chmod, (const char *path, mode_t mode), refuses(path), path, mode)
CHANGES(lchmod, (const char *path, mode_t mode), refuses(path), path, mode)
CHANGES(fchmod, (int fd, mode_t mode), refuses_change(fd, NULL), fd, mode)
CHANGES(fchmodat, (int dir, const char *path, mode_t mode, int flags), refuses_change(dir, path), dir, path, mode, flags)
CHANGES(chown, (const char *path, uid_t user, gid_t group), refuses(path), path, user, group)
CHANGES(lchown, (const char *path, uid_t user, gid_t group), refuses(path), path, user, group)
CHANGES(fchown, (int fd, uid_t user, gid_t group), refuses_change(fd, NULL), fd, user, group)
CHANGES(fchownat, (int dir, const char *path, uid_t user, gid_t group, int flags), refuses_change(dir, path), dir, path, user, group, flags)
CHANGES(utime, (const char *path, const struct utimbuf *times), refuses(path), path, times)
CHANGES(utimes, (const char *path, const struct timeval times[2]), refuses(path), path, times)
CHANGES(lutimes, (const char *path, const struct timeval times[2]), refuses(path), path, times)
CHANGES(futimens, (int fd, const struct timespec times[2]), refuses_change(fd, NULL), fd, times)
CHANGES(utimensat, (int dir, const char *path, const struct timespec times[2], int flags), refuses_change(dir, path), dir, path, times, flags)
CHANGES(setxattr, (const char *path, const char *key, const void *value, size_t size, int flags), refuses(path), path, key, value, size, flags)
CHANGES(lsetxattr, (const char *path, const char *key, const void *value, size_t size, int flags), refuses(path), path, key, value, size, flags)
CHANGES(removexattr, (const char *path, const char *key), refuses(path), path, key)
CHANGES(lremovexattr, (const char *path, const char *key), refuses(path), path, key)
// clang-format on

EXPORTED char *mkdtemp(char *path)
{
	return refuses(path) ? NULL : NEXT(mkdtemp)(path);
}
