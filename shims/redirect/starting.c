/* The functions that start a program. A linker also has its arguments redirected, so that what it
 * builds names the real toolkit; any other program may be one that writes. */
#include "redirect.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
	MOST_WORDS = 100000, /* Their pointers go on the stack. */
	ADDED_WORDS = 4,
};

/* The C library's function that is to do the work, and what else it takes. */
struct start {
	int (*exec)(const char *, char *const *, char *const *);
	__typeof__(&posix_spawn) spawn;
	bool searches; /* A name without a slash is looked for on PATH. */
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static int call(const struct start *start, const char *path, char *const *argv, char *const *env)
{
	if (start->exec)
		return start->exec(path, argv, env);
	if (start->spawn)
		return start->spawn(start->pid, path, start->actions, start->attributes, argv, env);
	return errno = ENOSYS;
}

static size_t count_words(char *const *words)
{
	size_t count = 0;
	while (words && words[count])
		count++;
	return count;
}

/* Writes the text with each fixed path in it redirected, if `to` is not NULL. Returns the size that
 * this takes, or 0 if nothing would change. */
static size_t rewrite(const char *rule, const char *text, char *to)
{
	size_t size = 0;
	bool changed = false;
	for (const char *at = text; rule && *at;) {
		bool may_start =
		        at == text || strchr("=:,", at[-1]) || (at == text + 2 && *text == '-');
		size_t fixed = may_start ? fixed_length(rule, at) : 0;
		size_t length = fixed ? strcspn(rule, ":") : 1;
		if (to)
			memcpy(to + size, fixed ? rule : at, length);
		size += length;
		at += fixed ? fixed : 1;
		changed = changed || fixed;
	}
	if (to && changed)
		to[size] = '\0';
	return changed ? size + 1 : 0;
}

static bool is_linker(const char *path)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	if (strrchr(name, '-')) /* as in x86_64-linux-gnu-ld, but also ld.lld-14 */
		name = strstr(name, "-ld") ? strstr(name, "-ld") + 1 : name;
	return strcmp(name, "ld") == 0 || strcmp(name, "mold") == 0 ||
	       (strncmp(name, "ld.", 3) == 0 && strncmp(name, "ld.so", 5) != 0);
}

/* Whether the word is one that a linker only reads. */
static bool is_input(char *const *argv, size_t index)
{
	return index && strcmp(argv[index - 1], "-o") != 0 && strncmp(argv[index], "-o", 2) != 0 &&
	       strncmp(argv[index], "--output", 8) != 0 && !strstr(argv[index - 1], "-Map") &&
	       !strstr(argv[index], "-Map") && strcmp(argv[index - 1], "--output") != 0;
}

/* An -rpath cancels LD_RUN_PATH, so that is passed on where it would have counted. */
static void add_run_path(char **end, char *const *argv, char *const *env)
{
	const char *dir = value_in(env, RUN_PATH_VARIABLE);
	const char *users = value_in(env, "LD_RUN_PATH");
	for (; *argv && dir; argv++) {
		if (!strcmp(*argv, "-static") || !strcmp(*argv, "-r") ||
		    !strcmp(*argv, "--no-dynamic-linker"))
			dir = NULL;
		if (strncmp(*argv + (strncmp(*argv, "--", 2) == 0), "-rpath", 6) == 0 &&
		    !strstr(*argv, "-rpath-link"))
			users = NULL;
	}
	if (dir && users && *users) {
		*end++ = "-rpath";
		*end++ = (char *)users;
	}
	if (dir) {
		*end++ = "-rpath";
		*end++ = (char *)dir;
	}
	*end = NULL;
}

static int start_linker(const struct start *start, const char *rule, const char *path,
                        char *const *argv, char *const *env)
{
	size_t count = count_words(argv);
	size_t size = 1;
	for (size_t i = 0; i < count; i++)
		size += is_input(argv, i) ? rewrite(rule, argv[i], NULL) : 0;
	char *words[count + ADDED_WORDS + 1];
	char space[size];
	for (size_t i = 0, used = 0; i < count; i++) {
		bool changes = is_input(argv, i) && rewrite(rule, argv[i], NULL);
		words[i] = changes ? space + used : argv[i];
		used += changes ? rewrite(rule, argv[i], space + used) : 0;
	}
	add_run_path(words + count, argv, env);
	return call(start, path, words, env);
}

/* The C library's own search would not come by us. Returns `name` unless it is to be another file.
 */
static const char *search_path(const char *rule, const char *name, struct path *found)
{
	const char *list = getenv("PATH");
	if (!list || !strstr(list, "/cuda"))
		return name;
	for (size_t length; *list; list += length + (list[length] == ':')) {
		struct path given;
		length = strcspn(list, ":");
		if (!length || length + strlen(name) + 2 > sizeof(given.text))
			return name;
		memcpy(given.text, list, length);
		given.text[length] = '/';
		memcpy(given.text + length + 1, name, strlen(name) + 1);
		const char *real = redirected_by(rule, given.text, found);
		if (access(real, X_OK) == 0)
			return real == given.text ? name : real;
	}
	return name;
}

/* nvcc finds its toolkit through argv[0], so that is the real path. */
static int start_redirected(const struct start *start, const char *real, char *const *argv,
                            char *const *env)
{
	size_t count = count_words(argv);
	char *words[count + 1];
	memcpy(words, argv, (count + 1) * sizeof(*words));
	words[0] = (char *)real;
	return call(start, real, words, env);
}

static int start_with(const struct start *start, const char *rule, const char *path,
                      char *const *argv, char *const *env)
{
	struct path space;
	const char *real = redirected_by(rule, path, &space);
	if (rule && start->searches && !strchr(path, '/'))
		real = search_path(rule, path, &space);
	if (real != path)
		return start_redirected(start, real, argv, env);
	return is_linker(path) ? start_linker(start, rule, path, argv, env)
	                       : call(start, path, argv, env);
}

/* The loader does not come by us either, so its search path is redirected beforehand. */
static int start_program(const struct start *start, const char *path, char *const *argv,
                         char *const *env)
{
	static const char name[] = "LD_LIBRARY_PATH";
	const char *rule = env ? rule_for(env) : rule_for((char *[]){ NULL });
	size_t count = count_words(env);
	if (!count_words(argv) || count_words(argv) + count > MOST_WORDS)
		return call(start, path, argv, env);
	const char *libraries = value_in(env, name);
	size_t size = libraries ? rewrite(rule, libraries - sizeof(name), NULL) : 0;
	if (!size || !env)
		return start_with(start, rule, path, argv, env);
	char *variables[count + 1];
	char changed[size];
	rewrite(rule, libraries - sizeof(name), changed);
	for (size_t i = 0; i <= count; i++)
		variables[i] = env[i] == libraries - sizeof(name) ? changed : env[i];
	return start_with(start, rule, path, argv, variables);
}

static struct start by_path(void)
{
	return (struct start){ .exec = NEXT(execve) };
}

static struct start by_name(void)
{
	return (struct start){ .exec = NEXT(execvpe), .searches = true };
}

/* dlsym() is not safe in the child of a program with threads, so these are found at once.
 *
 * A shell that was running before the library was preloaded starts the system's program for a fixed
 * path. That program has the library, though, and gives way here. */
__attribute__((constructor)) static void prepare(int argc, char **argv, char **env)
{
	struct path space;
	struct start start = by_path();
	by_name();
	const char *own = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
	const char *real = redirected(own, &space);
	if (real != own && argc > 0 && strcmp(argv[0], own) == 0)
		start_redirected(&start, real, argv, env);
}

EXPORTED int execve(const char *path, char *const argv[], char *const env[])
{
	struct start start = by_path();
	return start_program(&start, path, argv, env);
}

EXPORTED int execvpe(const char *name, char *const argv[], char *const env[])
{
	struct start start = by_name();
	return start_program(&start, name, argv, env);
}

EXPORTED int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORTED int execvp(const char *name, char *const argv[])
{
	return execvpe(name, argv, environ);
}

static int exec_listed(struct start start, const char *path, const char *first, va_list args,
                       bool has_env)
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
	return start_program(&start, path, words, has_env ? va_arg(args, char **) : environ);
}

#define EXECS_LIST(name, start, has_env)                                                           \
	EXPORTED int name(const char *path, const char *first, ...)                                \
	{                                                                                          \
		va_list args;                                                                      \
		va_start(args, first);                                                             \
		int result = exec_listed(start, path, first, args, has_env);                       \
		va_end(args);                                                                      \
		return result;                                                                     \
	}

EXECS_LIST(execl, by_path(), false)
EXECS_LIST(execle, by_path(), true)
EXECS_LIST(execlp, by_name(), false)

#define SPAWNS(name, searches)                                                                     \
	EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
	                  const posix_spawnattr_t *attributes, char *const argv[],                 \
	                  char *const env[])                                                       \
	{                                                                                          \
		struct start start = { NULL, NEXT(name), searches, pid, actions, attributes };     \
		return start_program(&start, path, argv, env);                                     \
	}

// NOLINTBEGIN(readability-non-const-parameter): the C library writes to `pid`.
SPAWNS(posix_spawn, false)
SPAWNS(posix_spawnp, true)
// NOLINTEND(readability-non-const-parameter)
