#include "base/fs.h"

#include <errno.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>

bool fs_read(const char *path, size_t limit, struct strbuf *content, struct error *err)
{
	/* Looked at before it is opened, since opening a device can have effects. */
	struct stat st;
	if (stat(path, &st) != 0)
		return error_errno(err, "cannot read '%s'", path);
	if (!S_ISREG(st.st_mode)) {
		error_set(err, "it is not a regular file");
		return error_wrap(err, "cannot read '%s'", path);
	}
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return error_errno(err, "cannot read '%s'", path);

	for (size_t total = 0; total <= limit && (uint64_t)st.st_size <= limit;) {
		char chunk[8192];
		ssize_t got = read(fd, chunk, sizeof(chunk));
		if (got < 0)
			return error_errno(err, "cannot read '%s'", path);
		if (got == 0)
			return true;
		strbuf_add(content, chunk, (size_t)got);
		total += (size_t)got;
	}
	error_set(err, "it is longer than %zu bytes", limit);
	return error_wrap(err, "cannot read '%s'", path);
}

bool fs_try_read(const char *path, size_t limit, struct strbuf *content)
{
	/* To these callers, a file that cannot be read is the same as no file. */
	auto_error ignored = { 0 };
	return fs_read(path, limit, content, &ignored);
}

char *fs_read_text(const char *path, size_t limit)
{
	auto_strbuf content = { 0 };
	return fs_try_read(path, limit, &content) ? strbuf_detach(&content) : NULL;
}

bool fs_write_all(int fd, const void *data, size_t length)
{
	for (const char *at = data; length;) {
		ssize_t written = write(fd, at, length);
		if (written < 0)
			return false;
		at += written;
		length -= (size_t)written;
	}
	return true;
}

/* Removes what killed processes left, which may be in a user's project. Of a process that ran
 * among ours we can ask whether it is gone; of any other, only the file's age tells. */
static void remove_leftovers(const char *dir, const char *stem, const char *space)
{
	enum {
		DAY = 86400
	};
	auto_strlist names = { 0 };
	path_list(dir, &names);
	strlist_each (name, &names) {
		auto_strlist fields = { 0 };
		strlist_words(&fields, str_after(name, stem), "-");
		pid_t owner = fields.count == 2 ? str_to_int(fields.items[1]) : 0;
		if (!owner || !str_is_fingerprint(fields.items[0]))
			continue;
		auto_free char *path = path_join(dir, name);
		struct stat st;
		bool gone = str_eq(fields.items[0], space) &&
		            (owner == getpid() || (kill(owner, 0) != 0 && errno == ESRCH));
		if (gone || (lstat(path, &st) == 0 && st.st_ctime + DAY < time(NULL)))
			unlink(path);
	}
}

/* Names the processes among which our number is unique: containers may share a host name. */
static char *process_space(void)
{
	auto_free char *boot = fs_read_text("/proc/sys/kernel/random/boot_id", 100);
	auto_free char *space = path_read_link("/proc/self/ns/pid");
	auto_free char *both = boot && space ? xasprintf("%s%s", boot, space) : NULL;
	return both ? str_fingerprint(both) : str_unique();
}

char *fs_temporary_name(const char *path)
{
	auto_free char *dir = path_parent(path);
	auto_free char *space = process_space();
	auto_free char *stem = xasprintf(".%s" FS_TEMPORARY_MARK, path_base(path));
	remove_leftovers(dir, stem, space);
	return xasprintf("%s/%s%s-%ld", dir, stem, space, (long)getpid());
}

void fs_inherit_owner(int fd, const char *dir)
{
	struct stat st;
	if (geteuid() != 0 || stat(dir, &st) != 0 || st.st_uid == 0)
		return;
	int saved = errno;
	if (fchown(fd, st.st_uid, st.st_gid) != 0) /* Not every filesystem has owners. */
		errno = saved;
}

static bool publish(const char *temporary, const char *path, struct error *err)
{
	if (fs_rename(temporary, path, err))
		return true;
	unlink(temporary);
	return false;
}

char *fs_stage(const char *path, const char *data, size_t length, mode_t mode, struct error *err)
{
	auto_free char *temporary = fs_temporary_name(path);
	auto_close int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 || !fs_write_all(fd, data, length) || fchmod(fd, mode) != 0 || fsync(fd) != 0) {
		error_put_errno(err, "cannot write '%s'", path);
		unlink(temporary);
		return NULL;
	}
	auto_free char *dir = path_parent(path);
	fs_inherit_owner(fd, dir);
	return str_steal(&temporary);
}

bool fs_write(const char *path, const char *data, size_t length, mode_t mode, struct error *err)
{
	auto_free char *temporary = fs_stage(path, data, length, mode, err);
	return temporary && publish(temporary, path, err);
}

bool fs_write_text(const char *path, const char *text, mode_t mode, struct error *err)
{
	auto_free char *old = fs_read_text(path, strlen(text));
	auto_free char *dir = path_parent(path);
	return str_eq(old, text) ||
	       (fs_mkdirs(dir, err) && fs_write(path, text, strlen(text), mode, err));
}

bool fs_symlink(const char *target, const char *path, struct error *err)
{
	auto_free char *temporary = fs_temporary_name(path);
	if (symlink(target, temporary) != 0)
		return error_errno(err, "cannot create '%s'", path);
	return publish(temporary, path, err);
}

bool fs_rename(const char *from, const char *to, struct error *err)
{
	if (rename(from, to) != 0)
		return error_errno(err, "cannot create '%s'", to);
	/* The change is visible now, so a directory that cannot be synced is no failure. */
	auto_free char *parent = path_parent(to);
	auto_close int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0)
		fsync(fd);
	return true;
}

bool fs_sync(const char *dir, struct error *err)
{
	auto_close int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || syncfs(fd) != 0)
		return error_errno(err, "cannot flush '%s' to disk", dir);
	return true;
}

bool fs_mkdirs(const char *path, struct error *err)
{
	if (path_is_dir(path))
		return true;
	auto_free char *parent = path_parent(path);
	if (!str_eq(parent, path) && !fs_mkdirs(parent, err))
		return false;
	if (mkdir(path, 0755) != 0) {
		int code = errno;
		if (path_is_dir(path))
			return true;
		errno = code == EEXIST ? ENOTDIR : code;
		return error_errno(err, "cannot create '%s'", path);
	}
	auto_close int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat st;
	if (fstat(fd, &st) == 0 && (st.st_mode & 0755) != 0755)
		fchmod(fd, (st.st_mode & 07777) | 0755);
	fs_inherit_owner(fd, parent);
	return true;
}

bool fs_copy(const char *source, int dirfd, const char *name, mode_t mode)
{
	enum {
		CHUNK = 1 << 20
	};
	auto_close int in = open(source, O_RDONLY | O_CLOEXEC);
	if (in < 0)
		return false;
	auto_close int out = openat(dirfd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (out < 0 || fchmod(out, mode) != 0)
		return false;
	if (ioctl(out, FICLONE, in) == 0)
		return true;
	auto_free char *chunk = xrealloc(NULL, CHUNK);
	for (;;) {
		ssize_t got = read(in, chunk, CHUNK);
		if (got <= 0)
			return got == 0;
		if (!fs_write_all(out, chunk, (size_t)got))
			return false;
	}
}

bool fs_share(const char *source, int dirfd, const char *name, mode_t mode)
{
	if (linkat(AT_FDCWD, source, dirfd, name, 0) == 0)
		return true;
	return errno != EEXIST && errno != ENOENT && errno != ENOSPC &&
	       fs_copy(source, dirfd, name, mode);
}

static bool walk(const char *top, const char *below, fs_visitor *visit, void *context,
                 struct error *err)
{
	auto_free char *dir = path_join(top, below);
	auto_strlist names = { 0 };
	if (!path_list(dir, &names))
		return error_errno(err, "cannot read '%s'", dir);
	strlist_each (name, &names) {
		auto_free char *full = path_join(dir, name);
		auto_free char *path = path_join(below, name);
		struct stat st;
		if (lstat(full, &st) != 0)
			return error_errno(err, "cannot read '%s'", full);
		if (!(S_ISDIR(st.st_mode) ? walk(top, path, visit, context, err)
		                          : visit(path, &st, context, err)))
			return false;
	}
	return true;
}

bool fs_walk(const char *dir, fs_visitor *visit, void *context, struct error *err)
{
	return walk(dir, "", visit, context, err);
}

bool fs_starts_with(const char *path, const char *start)
{
	struct stat st;
	size_t length = strlen(start);
	if (lstat(path, &st) != 0 || !S_ISREG(st.st_mode))
		return false;
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	auto_free char *found = xcalloc(length + 1, 1);
	return read(fd, found, length) == (ssize_t)length && str_eq(found, start);
}
