/* A program that does what the redirecting library must not disturb. Its argument names one check,
 * and its status says whether that held. /opt/cuda-9.2 must be redirected. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TOOLKIT "/opt/cuda-9.2"
#define HEADER TOOLKIT "/include/cuda_runtime_api.h"

enum {
	SMALL_STACK = 16 << 10,
	LINK_WORDS = 40000,
	THREADS = 8,
};

static bool keeps_dlerror(void)
{
	return !dlopen("./absent.so", RTLD_NOW) && access(HEADER, R_OK) == 0 && dlerror();
}

static bool keeps_errno(void)
{
	errno = EDOM;
	int fd = open(TOOLKIT "/include", O_RDONLY);
	return fd >= 0 && faccessat(fd, ".", R_OK, 0) == 0 && errno == EDOM && close(fd) == 0;
}

/* That library's constructor waits for a thread that opens a file. */
static bool loads_a_library(void)
{
	return dlopen("./joins.so", RTLD_NOW) != NULL;
}

static bool globs(void)
{
	glob_t found;
	if (glob(TOOLKIT "/inc*/cuda_runtime_a*.h", 0, NULL, &found) != 0)
		return false;
	bool right = found.gl_pathc == 1 && strcmp(found.gl_pathv[0], HEADER) == 0;
	globfree(&found);
	return right;
}

static bool resolves(void)
{
	char *path = realpath(HEADER, NULL);
	bool right = path && strncmp(path, TOOLKIT "/", strlen(TOOLKIT "/")) == 0;
	free(path);
	return right;
}

static bool succeeds(char **words)
{
	pid_t child = 0;
	int status = 1;
	return posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0 &&
	       waitpid(child, &status, 0) == child && status == 0;
}

static bool links_many_words(void)
{
	static char *words[LINK_WORDS + 1] = { "./ld" };
	for (size_t i = 1; i < LINK_WORDS; i++)
		words[i] = i % 100 ? "a.o" : "-L" TOOLKIT "/lib64";
	return succeeds(words);
}

static bool is_busy(void)
{
	for (int i = 0; i < 20; i++) {
		DIR *dir = opendir(i % 2 ? TOOLKIT "/bin" : TOOLKIT "/include");
		bool is_guarded = dir && openat(dirfd(dir), "new", O_WRONLY | O_CREAT, 0600) < 0 &&
		                  errno == EROFS;
		if (dir)
			closedir(dir);
		if (!is_guarded || !resolves() || !globs())
			return false;
	}
	return succeeds(
	        (char *[]){ "./ld", "-rpath", TOOLKIT "/lib64:", "-L" TOOLKIT "/../x", NULL });
}

static const struct check {
	const char *name;
	bool (*holds)(void);
	int threads;  /* 0: on the main one */
	size_t stack; /* 0: the usual */
} checks[] = {
	{ "dlerror", keeps_dlerror, 0, 0 },       { "errno", keeps_errno, 0, 0 },
	{ "constructor", loads_a_library, 0, 0 }, { "glob", globs, 0, 0 },
	{ "realpath", resolves, 1, SMALL_STACK }, { "link", links_many_words, 1, SMALL_STACK },
	{ "threads", is_busy, THREADS, 0 },
};

static void *run_check(void *check)
{
	return ((const struct check *)check)->holds() ? check : NULL;
}

static bool holds_on_threads(const struct check *check)
{
	pthread_t threads[THREADS];
	pthread_attr_t attributes;
	size_t least = (size_t)PTHREAD_STACK_MIN;
	pthread_attr_init(&attributes);
	if (check->stack)
		pthread_attr_setstacksize(&attributes, check->stack < least ? least : check->stack);
	for (int i = 0; i < check->threads; i++)
		if (pthread_create(&threads[i], &attributes, run_check, (void *)check) != 0)
			return false;
	bool all = true;
	for (int i = 0; i < check->threads; i++) {
		void *result = NULL;
		all = pthread_join(threads[i], &result) == 0 && result && all;
	}
	return all;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(checks) / sizeof(*checks); i++)
		if (strcmp(argv[1], checks[i].name) == 0)
			return !(checks[i].threads ? holds_on_threads(&checks[i])
			                           : checks[i].holds());
	return 2;
}
