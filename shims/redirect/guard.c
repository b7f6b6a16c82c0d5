/* What must not be changed. Reading a fixed path gives the toolkit's file, so a change through it
 * would either alter the toolkit or put its text into the system's. Both are refused.
 *
 * rm -r, cp and tar open a directory for reading, and then change things relative to it. So a
 * directory that was reached by a fixed path is known by its identity, which survives dup().
 * find -execdir goes further, and makes such a directory the working directory of a child; and
 * install -D walks into the system's toolkit, one name at a time. */
#include "redirect.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
	MOST_GUARDED = 16384,
	DEEPEST_DIRECTORY = 64,
	LONGEST_FIXED_CWD = 512,
};

static struct {
	dev_t device;
	ino_t inode;
} guarded[MOST_GUARDED];
static unsigned guarded_count;

/* Whether this process, or its parent, has made a guarded directory its working directory. */
static bool has_entered;

static bool is_listed(const struct stat *st)
{
	unsigned count = __atomic_load_n(&guarded_count, __ATOMIC_RELAXED);
	for (unsigned i = 0; i < count && i < MOST_GUARDED; i++)
		if (__atomic_load_n(&guarded[i].inode, __ATOMIC_ACQUIRE) == st->st_ino &&
		    __atomic_load_n(&guarded[i].device, __ATOMIC_RELAXED) == st->st_dev)
			return true;
	return false;
}

bool guard_add(int fd)
{
	struct stat st;
	if (fstat(fd, &st) != 0 || !S_ISDIR(st.st_mode) || is_listed(&st))
		return true;
	unsigned slot = __atomic_fetch_add(&guarded_count, 1, __ATOMIC_RELAXED);
	if (slot >= MOST_GUARDED)
		return false;
	__atomic_store_n(&guarded[slot].device, st.st_dev, __ATOMIC_RELAXED);
	__atomic_store_n(&guarded[slot].inode, st.st_ino, __ATOMIC_RELEASE);
	return true;
}

static bool is_guarded_descriptor(int fd)
{
	struct stat st;
	return __atomic_load_n(&guarded_count, __ATOMIC_RELAXED) && fstat(fd, &st) == 0 &&
	       is_listed(&st);
}

static bool cwd_is_in(const char *rule)
{
	struct detour toolkit = { rule, strcspn(rule, ":"), .rest = "" };
	char name[detour_size(&toolkit)];
	char upward[DEEPEST_DIRECTORY * 3 + 2] = ".";
	struct stat top;
	struct stat st;
	if (stat(detour_text(&toolkit, NULL, name), &top) != 0)
		return false;
	for (size_t level = 0; level < DEEPEST_DIRECTORY && stat(upward, &st) == 0; level++) {
		if (st.st_ino == top.st_ino && st.st_dev == top.st_dev)
			return true;
		memcpy(upward + 1 + level * 3, "/..", sizeof("/.."));
	}
	return false;
}

/* Whether it is in the system's own directory at a fixed path. */
static bool cwd_is_fixed(void)
{
	char here[LONGEST_FIXED_CWD];
	int saved = errno;
	bool is_fixed = getcwd(here, sizeof(here)) && detour_of(here).in_toolkit;
	errno = saved;
	return is_fixed;
}

bool guard_covers_cwd(void)
{
	const char *rule = __atomic_load_n(&has_entered, __ATOMIC_RELAXED) ? rule_for(NULL) : NULL;
	int saved = errno;
	bool covers = rule && (cwd_is_fixed() || cwd_is_in(rule));
	errno = saved;
	return covers;
}

__attribute__((constructor(101))) static void inherit_guard(void)
{
	has_entered = getenv(ENTERED_VARIABLE) != NULL;
}

EXPORTED int fchdir(int fd)
{
	int result = NEXT(fchdir)(fd);
	if (result == 0 && (is_guarded_descriptor(fd) || cwd_is_fixed()))
		__atomic_store_n(&has_entered, true, __ATOMIC_RELAXED);
	return result;
}

EXPORTED int chdir(const char *path)
{
	int result = NEXT(chdir)(path);
	if (result == 0 && cwd_is_fixed())
		__atomic_store_n(&has_entered, true, __ATOMIC_RELAXED);
	return result;
}

bool is_guarded(int dir, const char *path)
{
	if (path && *path == '/')
		return detour_of(path).in_toolkit;
	return dir == AT_FDCWD ? guard_covers_cwd() : is_guarded_descriptor(dir);
}

bool refuses_change(int dir, const char *path)
{
	static const char start[] = "cudaenv: refusing to change '";
	static const char end[] =
	        "', which 'redirect' makes a file of the project's toolkit; to "
	        "change the system's, put 'env -u LD_PRELOAD' before the command\n";
	static bool has_said;
	if (!is_guarded(dir, path))
		return false;
	const char *name = path ? path : ".";
	struct iovec line[] = { { (char *)start, strlen(start) },
		                { (char *)name, strcspn(name, "\n\r\033") },
		                { (char *)end, strlen(end) } };
	if (!__atomic_exchange_n(&has_said, true, __ATOMIC_RELAXED) &&
	    writev(STDERR_FILENO, line, sizeof(line) / sizeof(*line)) < 0)
		__atomic_store_n(&has_said, false, __ATOMIC_RELAXED);
	errno = EROFS;
	return true;
}
