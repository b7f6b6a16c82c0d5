/* The functions that start a program. launch.c does the work of each. */
#include "redirect.h"

#include <spawn.h>
#include <stdarg.h>
#include <sys/auxv.h>
#include <unistd.h>

static int call_exec(const struct launcher *self, const char *path, char *const *argv,
                     char *const *env)
{
	return (self->searches ? NEXT(execvpe) : NEXT(execve))(path, argv, env);
}

static const struct launcher by_path = { call_exec, false };
static const struct launcher by_name = { call_exec, true };

/* A shell that was running before the library was preloaded starts the system's program for a fixed
 * path. That program has the library, though, and gives way here. */
__attribute__((constructor)) static void give_way(int argc, char **argv, char **env)
{
	const char *own = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
	int saved = errno;
	if (detour_of(own).in_toolkit && argc > 0 && strcmp(argv[0], own) == 0)
		launch(&by_path, own, argv, env);
	errno = saved;
}

EXPORTED int execve(const char *path, char *const argv[], char *const env[])
{
	return launch(&by_path, path, argv, env);
}

EXPORTED int execvpe(const char *name, char *const argv[], char *const env[])
{
	return launch(&by_name, name, argv, env);
}

EXPORTED int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORTED int execvp(const char *name, char *const argv[])
{
	return execvpe(name, argv, environ);
}

static int exec_listed(const struct launcher *launcher, const char *path, const char *first,
                       va_list args, bool has_env)
{
	va_list counted;
	size_t count = 1;
	va_copy(counted, args);
	while (first && va_arg(counted, char *))
		count++;
	va_end(counted);
	char *words[count + 1];
	words[0] = (char *)first;
	for (size_t i = 1; first && i <= count; i++)
		words[i] = va_arg(args, char *);
	return launch(launcher, path, words, has_env ? va_arg(args, char **) : environ);
}

#define EXECS_LIST(name, launcher, has_env)                                                        \
	EXPORTED int name(const char *path, const char *first, ...)                                \
	{                                                                                          \
		va_list args;                                                                      \
		va_start(args, first);                                                             \
		int result = exec_listed(launcher, path, first, args, has_env);                    \
		va_end(args);                                                                      \
		return result;                                                                     \
	}

EXECS_LIST(execl, &by_path, false)
EXECS_LIST(execle, &by_path, true)
EXECS_LIST(execlp, &by_name, false)

struct spawner {
	struct launcher launcher; /* first, since call_spawn() casts back */
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static int call_spawn(const struct launcher *self, const char *path, char *const *argv,
                      char *const *env)
{
	const struct spawner *spawner = (const struct spawner *)self;
	return (self->searches ? NEXT(posix_spawnp) : NEXT(posix_spawn))(
	        spawner->pid, path, spawner->actions, spawner->attributes, argv, env);
}

#define SPAWNS(name, searches)                                                                     \
	EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
	                  const posix_spawnattr_t *attributes, char *const argv[],                 \
	                  char *const env[])                                                       \
	{                                                                                          \
		struct spawner spawner = { { call_spawn, searches }, pid, actions, attributes };   \
		return launch(&spawner.launcher, path, argv, env);                                 \
	}

// NOLINTBEGIN(readability-non-const-parameter): the C library writes to `pid`.
SPAWNS(posix_spawn, false)
SPAWNS(posix_spawnp, true)
// NOLINTEND(readability-non-const-parameter)
