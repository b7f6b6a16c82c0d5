/* A linker has its arguments redirected, so that what it builds names the real toolkit. Any other
 * program may be one that writes. */
#include "redirect.h"

#include <unistd.h>

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* Such as ld, ld.gold, ld.lld-14 and x86_64-linux-gnu-ld. */
bool is_linker(const char *path)
{
	static const char *const names[] = {
		"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold"
	};
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	const char *platform = strstr(name, "-linux");
	if (platform && strstr(platform, "-ld"))
		name = strstr(platform, "-ld") + 1;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		if (!starts_with(name, names[i]))
			continue;
		const char *version = name + strlen(names[i]);
		if (!*version || (*version == '-' && !version[strspn(version, "-0123456789.")]))
			return true;
	}
	return false;
}

/* A text that is being written, or only measured. */
struct writer {
	char *to; /* may be NULL */
	size_t size;
};

static void put(struct writer *writer, const char *text, size_t length)
{
	if (writer->to)
		memcpy(writer->to + writer->size, text, length);
	writer->size += length;
}

static void put_detour(struct writer *writer, const struct detour *detour)
{
	put(writer, detour->start, detour->start_length);
	put(writer, detour->rest, detour->rest_length);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the writer writes to it.
size_t rewrite_paths(const char *rule, const char *text, char *to)
{
	struct writer writer = { to, 0 };
	bool changed = false;
	for (const char *at = text; rule && *at;) {
		bool may_start =
		        at == text || strchr("=:,", at[-1]) || (at == text + 2 && *text == '-');
		size_t length = may_start ? strcspn(at, ":,") : 0;
		struct detour detour = detour_by(rule, at, length);
		if (detour.start)
			put_detour(&writer, &detour);
		else
			put(&writer, at, 1);
		at += detour.start ? length : 1;
		changed = changed || detour.start;
	}
	if (changed)
		put(&writer, "", 1);
	return changed ? writer.size : 0;
}

/* Whether the word is one that a linker only reads. */
static bool is_input(char *const *argv, size_t index)
{
	return index && strcmp(argv[index - 1], "-o") != 0 && strncmp(argv[index], "-o", 2) != 0 &&
	       strncmp(argv[index], "--output", 8) != 0 && !strstr(argv[index - 1], "-Map") &&
	       !strstr(argv[index], "-Map") && strcmp(argv[index - 1], "--output") != 0;
}

/* The list of directories in that word, if it gives a run path; else NULL. */
static const char *run_path_in(char *const *argv, size_t index)
{
	const char *before = argv[index - 1];
	const char *word = argv[index];
	if (strcmp(before + starts_with(before, "--"), "-rpath") == 0)
		return word;
	return starts_with(word + starts_with(word, "--"), "-rpath=") ? strchr(word, '=') + 1
	                                                              : NULL;
}

/* CMake and Meson edit a run path when they install. CMake pads it with colons, and later looks for
 * the text that it gave. Meson, which links in its build directory, needs the room of that text. */
static bool is_edited_on_install(const char *list)
{
	return list[strlen(list) - 1] == ':' || access("meson-private", F_OK) == 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the writer writes to it.
size_t rewrite_linker_word(const char *rule, char *const *argv, size_t index, char *to)
{
	const char *word = argv[index];
	if (!is_input(argv, index) || !rewrite_paths(rule, word, NULL))
		return 0;
	const char *list = run_path_in(argv, index);
	if (!list || !is_edited_on_install(list))
		return rewrite_paths(rule, word, to);
	/* The toolkit's directories go in front, and the list stays whole. */
	struct writer writer = { to, 0 };
	put(&writer, word, (size_t)(list - word));
	size_t length = 0;
	for (const char *at = list; *at; at += length + (at[length] == ':')) {
		length = strcspn(at, ":");
		struct detour detour = detour_by(rule, at, length);
		if (detour.in_toolkit) {
			put_detour(&writer, &detour);
			put(&writer, ":", 1);
		}
	}
	put(&writer, list, strlen(list) + 1);
	return writer.size;
}

/* An -rpath cancels LD_RUN_PATH, so that is passed on where it would have counted. */
void add_run_path(char **end, char *const *argv, char *const *env)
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
