/* rm -r, cp and tar open a directory for reading, and then change things relative to it. So a
 * directory that was reached by a fixed path is known by its identity, which survives dup(), and is
 * read-only. */
#include "redirect.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_GUARDED = 16384
};

static struct {
	dev_t device;
	ino_t inode;
} guarded[MOST_GUARDED];
static unsigned guarded_count;

static bool is_listed(const struct stat *st)
{
	unsigned count = __atomic_load_n(&guarded_count, __ATOMIC_ACQUIRE);
	for (unsigned i = 0; i < count && i < MOST_GUARDED; i++)
		if (guarded[i].inode == st->st_ino && guarded[i].device == st->st_dev)
			return true;
	return false;
}

bool guard_add(int fd)
{
	struct stat st;
	if (fstat(fd, &st) != 0 || !S_ISDIR(st.st_mode) || is_listed(&st))
		return true;
	unsigned slot = __atomic_fetch_add(&guarded_count, 1, __ATOMIC_ACQ_REL);
	if (slot >= MOST_GUARDED)
		return false;
	guarded[slot].device = st.st_dev;
	guarded[slot].inode = st.st_ino;
	return true;
}

bool is_guarded(int fd)
{
	struct stat st;
	return fd >= 0 && __atomic_load_n(&guarded_count, __ATOMIC_ACQUIRE) &&
	       fstat(fd, &st) == 0 && is_listed(&st);
}

static bool leads_in(int dir, const char *path)
{
	return is_guarded(dir) && (!path || *path != '/');
}

#define CHANGES(name, parameters, refused, ...)                                                    \
	EXPORTED int name parameters;                                                              \
	int name parameters                                                                        \
	{                                                                                          \
		if (!(refused))                                                                    \
			return CALL_NEXT(name, __VA_ARGS__);                                       \
		errno = EROFS;                                                                     \
		return -1;                                                                         \
	}

// clang-format off
CHANGES(unlinkat, (int dir, const char *path, int flags), leads_in(dir, path), dir, path, flags)
CHANGES(mkdirat, (int dir, const char *path, mode_t mode), leads_in(dir, path), dir, path, mode)
CHANGES(mkfifoat, (int dir, const char *path, mode_t mode), leads_in(dir, path), dir, path, mode)
CHANGES(mknodat, (int dir, const char *path, mode_t mode, dev_t device), leads_in(dir, path), dir, path, mode, device)
CHANGES(symlinkat, (const char *target, int dir, const char *path), leads_in(dir, path), target, dir, path)
CHANGES(linkat, (int from, const char *old, int dir, const char *path, int flags),
        leads_in(from, old) || leads_in(dir, path), from, old, dir, path, flags)
CHANGES(renameat, (int from, const char *old, int dir, const char *path),
        leads_in(from, old) || leads_in(dir, path), from, old, dir, path)
CHANGES(renameat2, (int from, const char *old, int dir, const char *path, unsigned flags),
        leads_in(from, old) || leads_in(dir, path), from, old, dir, path, flags)
CHANGES(fchmodat, (int dir, const char *path, mode_t mode, int flags), leads_in(dir, path), dir, path, mode, flags)
CHANGES(fchownat, (int dir, const char *path, uid_t user, gid_t group, int flags), leads_in(dir, path), dir, path, user, group, flags)
CHANGES(utimensat, (int dir, const char *path, const struct timespec times[2], int flags), leads_in(dir, path), dir, path, times, flags)
CHANGES(fchmod, (int fd, mode_t mode), is_guarded(fd), fd, mode)
CHANGES(fchown, (int fd, uid_t user, gid_t group), is_guarded(fd), fd, user, group)
CHANGES(futimens, (int fd, const struct timespec times[2]), is_guarded(fd), fd, times)
CHANGES(fchdir, (int fd), is_guarded(fd), fd)
// clang-format on
