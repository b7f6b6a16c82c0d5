/* The functions that open or look at a file. Whatever may write gets the path as it was given. */
#include "redirect.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Defines a function that differs from the C library's only in reading `path` through the
 * redirection. */
#define READS(type, name, parameters, ...)                                                         \
	EXPORTED type name parameters;                                                             \
	type name parameters                                                                       \
	{                                                                                          \
		struct path space;                                                                 \
		path = redirected(path, &space);                                                   \
		return CALL_NEXT(name, __VA_ARGS__);                                               \
	}

struct statx; /* Old headers lack it. */

// clang-format off
READS(int, stat, (const char *path, struct stat *st), path, st)
READS(int, stat64, (const char *path, struct stat64 *st), path, st)
READS(int, lstat, (const char *path, struct stat *st), path, st)
READS(int, lstat64, (const char *path, struct stat64 *st), path, st)
READS(int, fstatat, (int dir, const char *path, struct stat *st, int flags), dir, path, st, flags)
READS(int, fstatat64, (int dir, const char *path, struct stat64 *st, int flags), dir, path, st, flags)
READS(int, statx, (int dir, const char *path, int flags, unsigned mask, struct statx *st), dir, path, flags, mask, st)
READS(ssize_t, readlink, (const char *path, char *to, size_t size), path, to, size)
READS(ssize_t, readlinkat, (int dir, const char *path, char *to, size_t size), dir, path, to, size)
READS(ssize_t, __readlink_chk, (const char *path, char *to, size_t size, size_t room), path, to, size, room)
READS(ssize_t, getxattr, (const char *path, const char *key, void *to, size_t size), path, key, to, size)
READS(ssize_t, lgetxattr, (const char *path, const char *key, void *to, size_t size), path, key, to, size)
READS(ssize_t, listxattr, (const char *path, char *to, size_t size), path, to, size)
READS(ssize_t, llistxattr, (const char *path, char *to, size_t size), path, to, size)
READS(int, scandir, (const char *path, struct dirent ***to, int (*keep)(const struct dirent *),
      int (*order)(const struct dirent **, const struct dirent **)), path, to, keep, order)
READS(int, scandir64, (const char *path, struct dirent64 ***to, int (*keep)(const struct dirent64 *),
      int (*order)(const struct dirent64 **, const struct dirent64 **)), path, to, keep, order)

/* What programs built for a glibc before 2.33 call. */
READS(int, __xstat, (int form, const char *path, struct stat *st), form, path, st)
READS(int, __xstat64, (int form, const char *path, struct stat64 *st), form, path, st)
READS(int, __lxstat, (int form, const char *path, struct stat *st), form, path, st)
READS(int, __lxstat64, (int form, const char *path, struct stat64 *st), form, path, st)
READS(int, __fxstatat, (int form, int dir, const char *path, struct stat *st, int flags), form, dir, path, st, flags)
READS(int, __fxstatat64, (int form, int dir, const char *path, struct stat64 *st, int flags), form, dir, path, st, flags)
// clang-format on

#define ASKS_ACCESS(name, parameters, ...)                                                         \
	EXPORTED int name parameters                                                               \
	{                                                                                          \
		struct path space;                                                                 \
		if (!(mode & W_OK))                                                                \
			path = redirected(path, &space);                                           \
		return NEXT(name)(__VA_ARGS__);                                                    \
	}

ASKS_ACCESS(access, (const char *path, int mode), path, mode)
ASKS_ACCESS(eaccess, (const char *path, int mode), path, mode)
ASKS_ACCESS(euidaccess, (const char *path, int mode), path, mode)
ASKS_ACCESS(faccessat, (int dir, const char *path, int mode, int flags), dir, path, mode, flags)

static bool may_write(int flags)
{
	return (flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC);
}

static int guarded_or_closed(int fd)
{
	if (fd < 0 || guard_add(fd))
		return fd;
	close(fd);
	errno = ENFILE;
	return -1;
}

static mode_t mode_among(int flags, va_list args)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0;
}

/* The body of each way to open. `call` takes `real` for the path. */
#define OPEN(dir, call)                                                                            \
	struct path space;                                                                         \
	bool inside = is_guarded(dir) && *path != '/';                                             \
	if (inside && may_write(flags)) {                                                          \
		errno = EROFS;                                                                     \
		return -1;                                                                         \
	}                                                                                          \
	const char *real = may_write(flags) ? path : redirected(path, &space);                     \
	return inside || real != path ? guarded_or_closed(call) : (call)

#define TAKE_MODE                                                                                  \
	va_list args;                                                                              \
	va_start(args, flags);                                                                     \
	mode_t mode = mode_among(flags, args);                                                     \
	va_end(args)

#define OPENS(name, name_at, checked, checked_at)                                                  \
	EXPORTED int checked(const char *path, int flags);                                         \
	EXPORTED int checked_at(int dir, const char *path, int flags);                             \
	EXPORTED int name(const char *path, int flags, ...)                                        \
	{                                                                                          \
		TAKE_MODE;                                                                         \
		OPEN(AT_FDCWD, NEXT(name)(real, flags, mode));                                     \
	}                                                                                          \
	EXPORTED int name_at(int dir, const char *path, int flags, ...)                            \
	{                                                                                          \
		TAKE_MODE;                                                                         \
		OPEN(dir, NEXT(name_at)(dir, real, flags, mode));                                  \
	}                                                                                          \
	int checked(const char *path, int flags)                                                   \
	{                                                                                          \
		OPEN(AT_FDCWD, NEXT(checked)(real, flags));                                        \
	}                                                                                          \
	int checked_at(int dir, const char *path, int flags)                                       \
	{                                                                                          \
		OPEN(dir, NEXT(checked_at)(dir, real, flags));                                     \
	}

OPENS(open, openat, __open_2, __openat_2)
OPENS(open64, openat64, __open64_2, __openat64_2)

#define OPENS_STREAM(name, parameters, ...)                                                        \
	EXPORTED FILE *name parameters                                                             \
	{                                                                                          \
		struct path space;                                                                 \
		if (*mode == 'r' && !strchr(mode, '+'))                                            \
			path = redirected(path, &space);                                           \
		return NEXT(name)(__VA_ARGS__);                                                    \
	}

OPENS_STREAM(fopen, (const char *path, const char *mode), path, mode)
OPENS_STREAM(fopen64, (const char *path, const char *mode), path, mode)
OPENS_STREAM(freopen, (const char *path, const char *mode, FILE *stream), path, mode, stream)
OPENS_STREAM(freopen64, (const char *path, const char *mode, FILE *stream), path, mode, stream)

EXPORTED DIR *opendir(const char *path)
{
	struct path space;
	const char *real = redirected(path, &space);
	DIR *stream = NEXT(opendir)(real);
	if (!stream || real == path || guard_add(dirfd(stream)))
		return stream;
	closedir(stream);
	errno = ENFILE;
	return NULL;
}

/* The result keeps the fixed name. The toolkit's own would let a program write where it had only
 * read. */
static bool resolve_fixed(const char *path, const char *real, struct path *result)
{
	struct path whole;
	const char *rule = rule_for(NULL);
	size_t home = rule ? strcspn(rule, ":") : 0;
	if (!NEXT(realpath)(real, whole.text))
		return false;
	bool inside = home && strncmp(whole.text, rule, home) == 0 &&
	              (!whole.text[home] || whole.text[home] == '/');
	int fixed = (int)(inside ? fixed_length(rule, path) : strlen(path));
	errno = ENAMETOOLONG;
	return snprintf(result->text, PATH_MAX, "%.*s%s", fixed, path,
	                inside ? whole.text + home : "") < PATH_MAX;
}

/* With a buffer of its own, since dlsym() may find the old realpath(), which needs one. */
EXPORTED char *realpath(const char *path, char *to)
{
	struct path space;
	struct path own;
	struct path *result = to ? (struct path *)to : &own;
	const char *real = redirected(path, &space);
	if (real == path ? !NEXT(realpath)(path, result->text) : !resolve_fixed(path, real, result))
		return NULL;
	return to ? to : strdup(own.text);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's name.
EXPORTED char *__realpath_chk(const char *path, char *to, size_t room);
char *__realpath_chk(const char *path, char *to, size_t room)
{
	return room < PATH_MAX ? NEXT(__realpath_chk)(path, to, room) : realpath(path, to);
}

EXPORTED char *canonicalize_file_name(const char *path)
{
	return realpath(path, NULL);
}
