/* Which paths are redirected, and where to. */
#include "redirect.h"

#include <stdlib.h>
#include <unistd.h>

static bool suspended;
static char first_rule[3 * PATH_MAX];

EXPORTED void cudaenv_redirect_suspend(void)
{
	suspended = true;
}

/* For programs whose ASAN_OPTIONS a script has replaced. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name.
const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void)
{
	return ASAN_ALLOWS_PRELOAD;
}

const char *value_in(char *const *env, const char *name)
{
	size_t length = strlen(name);
	for (; env && *env; env++)
		if (strncmp(*env, name, length) == 0 && (*env)[length] == '=')
			return *env + length + 1;
	return NULL;
}

__attribute__((constructor(101))) static void remember_rule(void)
{
	const char *rule = value_in(environ, REDIRECT_VARIABLE);
	if (rule && strlen(rule) < sizeof(first_rule))
		memcpy(first_rule, rule, strlen(rule) + 1);
}

static bool is_named(const char *name)
{
	const char *own = program_invocation_short_name;
	return strcmp(own + (*own == '-'), name) == 0;
}

/* A shell that loses the variable has left the project; any other program has only cleared its
 * environment. */
const char *rule_for(char *const *env)
{
	static const char *const shells[] = { "sh",   "bash", "dash", "zsh",
		                              "fish", "ksh",  "csh",  "tcsh" };
	if (suspended || (!env && is_named("fish"))) /* Its getenv() never hears of a change. */
		return NULL;
	const char *rule = env ? value_in(env, REDIRECT_VARIABLE) : getenv(REDIRECT_VARIABLE);
	for (size_t i = 0; !rule && i < sizeof(shells) / sizeof(*shells); i++)
		if (is_named(shells[i]))
			return NULL;
	rule = rule ? rule : first_rule;
	return *rule == '/' ? rule : NULL;
}

static bool ends_name(const char *at)
{
	return !*at || strchr("/:,", *at);
}

/* What follows these names, parted by slashes in any number; or NULL. */
static const char *after_names(const char *text, const char *names)
{
	for (; *names; names++, text++) {
		if (*text != *names)
			return NULL;
		while (*names == '/' && text[1] == '/')
			text++;
	}
	return text;
}

static const char *after_fixed_path(const char *text)
{
	const char *rest = after_names(text, "/usr/local/cuda");
	if (!rest)
		rest = after_names(text, "/opt/cuda");
	if (!rest)
		return NULL;
	/* As in cuda-12.4 and cuda/12.4. */
	size_t digits = *rest == '-' || *rest == '/' ? strspn(rest + 1, "0123456789.") : 0;
	if (digits && rest[1] != '.' && ends_name(rest + 1 + digits))
		rest += 1 + digits;
	/* That is a driver, and none of the toolkit's business. */
	const char *compat = after_names(rest, "/compat");
	return ends_name(rest) && !(compat && ends_name(compat)) ? rest : NULL;
}

size_t fixed_length(const char *rule, const char *text)
{
	const char *rest = rule && text ? after_fixed_path(text) : NULL;
	if (!rest)
		return 0;
	for (size_t length; *rule; rule += length + (rule[length] == ':')) {
		length = strcspn(rule, ":");
		if (length && strncmp(text, rule, length) == 0 && ends_name(text + length))
			return 0;
	}
	return (size_t)(rest - text);
}

const char *redirected_by(const char *rule, const char *path, struct path *space)
{
	size_t length = fixed_length(rule, path);
	/* With .. a path may leave the directory again, as /usr/local/cuda/../lib does. */
	if (!length || (path[length] && path[length] != '/') ||
	    strncmp(path + length, "/..", 3) == 0)
		return path;
	size_t home = strcspn(rule, ":");
	size_t rest = strlen(path + length) + 1;
	if (home + rest > sizeof(space->text))
		return path;
	memcpy(space->text, rule, home);
	memcpy(space->text + home, path + length, rest);
	return space->text;
}

const char *redirected(const char *path, struct path *space)
{
	return path && after_fixed_path(path) ? redirected_by(rule_for(NULL), path, space) : path;
}
