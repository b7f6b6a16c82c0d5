/* fs_remove() of fs.h. It goes from descriptor to descriptor, so that a link which takes a
 * directory's place meanwhile is never followed. */
#include "base/fs.h"

#include <dirent.h>
#include <errno.h>

static int open_directory(int parent, const char *name)
{
	int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd = openat(parent, name, flags);
	if (fd >= 0 || errno != EACCES)
		return fd;
	if (fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW) == 0)
		return openat(parent, name, flags);
	errno = EACCES;
	return -1;
}

static bool list_directory(int fd, struct strlist *names)
{
	auto_close int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	DIR *stream = copy < 0 ? NULL : fdopendir(copy);
	if (!stream)
		return false;
	fd_steal(&copy);
	for (struct dirent *entry; (entry = readdir(stream));)
		if (!str_eq(entry->d_name, ".") && !str_eq(entry->d_name, ".."))
			strlist_add(names, entry->d_name);
	closedir(stream);
	return true;
}

static bool remove_at(int parent, const char *path, struct error *err);

static bool empty_directory(int parent, const char *path, struct error *err)
{
	auto_close int fd = open_directory(parent, path_base(path));
	auto_strlist names = { 0 };
	struct stat above;
	struct stat st;
	if (fd < 0 || fstat(parent, &above) != 0 || fstat(fd, &st) != 0 ||
	    !list_directory(fd, &names))
		return errno == ENOENT || error_errno(err, "cannot remove '%s'", path);
	if (st.st_dev != above.st_dev)
		return error_set(err, "cannot remove '%s': another filesystem is mounted there",
		                 path);
	if ((st.st_mode & 0700) != 0700)
		fchmod(fd, 0700);
	strlist_each (name, &names) {
		auto_free char *child = path_join(path, name);
		if (!remove_at(fd, child, err))
			return false;
	}
	return true;
}

/* Only the last part of path is looked up; the rest is for messages. */
static bool remove_at(int parent, const char *path, struct error *err)
{
	struct stat st;
	if (fstatat(parent, path_base(path), &st, AT_SYMLINK_NOFOLLOW) != 0)
		return errno == ENOENT || error_errno(err, "cannot remove '%s'", path);
	if (S_ISDIR(st.st_mode) && !empty_directory(parent, path, err))
		return false;
	if (unlinkat(parent, path_base(path), S_ISDIR(st.st_mode) ? AT_REMOVEDIR : 0) != 0 &&
	    errno != ENOENT)
		return error_errno(err, "cannot remove '%s'", path);
	return true;
}

bool fs_remove(const char *path, struct error *err)
{
	auto_free char *dir = path_parent(path);
	auto_close int parent = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (parent < 0)
		return errno == ENOENT || error_errno(err, "cannot remove '%s'", path);
	return remove_at(parent, path, err);
}

void fs_try_remove(const char *path)
{
	/* The caller's work is over, and a leftover must not change its outcome. */
	auto_error ignored = { 0 };
	fs_remove(path, &ignored);
}
