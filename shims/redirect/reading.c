/* The functions that open or look at a file.  */
#include "redirect.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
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
		FIND_REAL(real, path);                                                             \
		path = real;                                                                       \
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

#define ASKS_ACCESS(name, base, parameters, ...)                                                   \
	EXPORTED int name parameters                                                               \
	{                                                                                          \
		FIND_REAL(real, path);                                                             \
		bool is_read_only = mode & W_OK && is_guarded(base, path);                         \
		path = real;                                                                       \
		int result = NEXT(name)(__VA_ARGS__);                                              \
		return result == 0 && is_read_only ? (errno = EROFS, -1) : result;                 \
	}

ASKS_ACCESS(access, AT_FDCWD, (const char *path, int mode), path, mode)
ASKS_ACCESS(eaccess, AT_FDCWD, (const char *path, int mode), path, mode)
ASKS_ACCESS(euidaccess, AT_FDCWD, (const char *path, int mode), path, mode)
ASKS_ACCESS(faccessat, dir, (int dir, const char *path, int mode, int flags), dir, path, mode,
            flags)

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
	if (may_write(flags) && refuses_change(dir, path))                                         \
		return -1;                                                                         \
	FIND_REAL(real, path);                                                                     \
	return is_guarded(dir, path) ? guarded_or_closed(call) : (call)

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
		bool writes = *mode != 'r' || strchr(mode, '+');                                   \
		if (path && writes && refuses_change(AT_FDCWD, path))                              \
			return NULL;                                                               \
		FIND_REAL(real, path);                                                             \
		path = real;                                                                       \
		return NEXT(name)(__VA_ARGS__);                                                    \
	}

OPENS_STREAM(fopen, (const char *path, const char *mode), path, mode)
OPENS_STREAM(fopen64, (const char *path, const char *mode), path, mode)
OPENS_STREAM(freopen, (const char *path, const char *mode, FILE *stream), path, mode, stream)
OPENS_STREAM(freopen64, (const char *path, const char *mode, FILE *stream), path, mode, stream)

EXPORTED DIR *opendir(const char *path)
{
	FIND_REAL(real, path);
	DIR *stream = NEXT(opendir)(real);
	if (!stream || !is_guarded(AT_FDCWD, path) || guard_add(dirfd(stream)))
		return stream;
	closedir(stream);
	errno = ENFILE;
	return NULL;
}

static void *open_directory(const char *path)
{
	return opendir(path);
}

static void close_directory(void *stream)
{
	closedir(stream);
}

/* The C library's glob() would not come by us, unless it is handed our functions. */
#define GLOBS(name, suffix)                                                                        \
	static struct dirent##suffix *read_directory##suffix(void *stream)                         \
	{                                                                                          \
		return readdir##suffix(stream);                                                    \
	}                                                                                          \
	EXPORTED int name(const char *pattern, int flags, int (*failed)(const char *, int),        \
	                  name##_t *found)                                                         \
	{                                                                                          \
		if (!pattern || !found || flags & GLOB_ALTDIRFUNC || !rule_for(NULL))              \
			return NEXT(name)(pattern, flags, failed, found);                          \
		found->gl_opendir = open_directory;                                                \
		found->gl_readdir = read_directory##suffix;                                        \
		found->gl_closedir = close_directory;                                              \
		found->gl_stat = stat##suffix;                                                     \
		found->gl_lstat = lstat##suffix;                                                   \
		int result = NEXT(name)(pattern, flags | GLOB_ALTDIRFUNC, failed, found);          \
		found->gl_flags &= ~GLOB_ALTDIRFUNC;                                               \
		return result;                                                                     \
	}

GLOBS(glob, )
GLOBS(glob64, 64)

/* The result keeps the fixed name. The toolkit's own would let a program write where it had only
 * read. */
static char *resolve_fixed(const char *path, const char *real, const struct detour *detour)
{
	char home_name[detour->start_length + 1];
	detour_text(&(struct detour){ detour->start, detour->start_length, .rest = "" }, NULL,
	            home_name);
	char *home = NEXT(canonicalize_file_name)(home_name);
	char *whole = home ? NEXT(canonicalize_file_name)(real) : NULL;
	char *result = NULL;
	if (whole) {
		size_t length = strlen(home);
		bool inside = strncmp(whole, home, length) == 0 &&
		              (!whole[length] || whole[length] == '/');
		int fixed = (int)(inside ? (size_t)(detour->rest - path) : strlen(path));
		if (asprintf(&result, "%.*s%s", fixed, path, inside ? whole + length : "") < 0)
			result = NULL;
	}
	free(home);
	free(whole);
	return result;
}

EXPORTED char *canonicalize_file_name(const char *path)
{
	FIND_REAL(real, path);
	return real_detour.in_toolkit ? resolve_fixed(path, real, &real_detour)
	                              : NEXT(canonicalize_file_name)(real);
}

/* dlsym() may find the old realpath(), which cannot allocate its result. */
EXPORTED char *realpath(const char *path, char *to)
{
	if (!to)
		return canonicalize_file_name(path);
	if (!detour_of(path).start)
		return NEXT(realpath)(path, to);
	char *result = canonicalize_file_name(path);
	bool fits = result && strlen(result) < PATH_MAX;
	if (fits)
		memcpy(to, result, strlen(result) + 1);
	else if (result)
		errno = ENAMETOOLONG;
	free(result);
	return fits ? to : NULL;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's name.
EXPORTED char *__realpath_chk(const char *path, char *to, size_t room);
char *__realpath_chk(const char *path, char *to, size_t room)
{
	return room < PATH_MAX ? NEXT(__realpath_chk)(path, to, room) : realpath(path, to);
}
