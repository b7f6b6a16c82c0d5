#include "doctor/rcfiles.h"

#include "base/environ.h"
#include "base/fs.h"
#include "select/settings.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static void add_values(struct strlist *values, const char *text)
{
	static const char *const spellings[] = { "${HOME}", "$HOME", "~" };
	auto_free char *plain = xstrndup(text, strcspn(text, "#"));
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		str_replace(&plain,
		            str_substitute(plain, spellings[i], str_or(home_directory(), "")));
	auto_strlist words = { 0 };
	strlist_words(&words, plain, " \t\r:;\"'()}");
	strlist_each (word, &words)
		if (*word != '$')
			strlist_take(values, xstrndup(word, strcspn(word, "$")));
}

/* Knows [export] NAME=value, and fish's 'set -gx NAME value' and 'fish_add_path value'. */
static bool read_assignment(struct rc_line *line, const char *text)
{
	const char *added = str_after(text, "fish_add_path ");
	const char *set = str_after(text, "set -");
	const char *name = set ? set + strcspn(set, " ") : str_or(str_after(text, "export "), text);
	name += strspn(name, " ");
	size_t length = strspn(name, NAME_CHARACTERS);
	if (!added && (!length || name[length] != (set ? ' ' : '=')))
		return false;
	line->variable = added ? xstrdup("PATH") : xstrndup(name, length);
	add_values(&line->values, added ? added : name + length + 1);
	return true;
}

void rc_file_read(struct rc_lines *lines, const char *path)
{
	auto_free char *content = fs_read_text(path, 1 << 20);
	auto_strlist texts = { 0 };
	bool hooked = false;
	strlist_split(&texts, content, '\n');
	for (size_t i = 0; i < texts.count; i++) {
		const char *text = str_trim(texts.items[i]);
		struct rc_line line = { .number = i + 1, .after_hook = hooked };
		bool hook = *text != '#' && str_matches("*cudaenv?init* *cudaenv??init*", text);
		hooked = hooked || hook;
		if (hook || read_assignment(&line, text)) {
			line.file = xstrdup(path);
			line.text = xstrdup(text);
			*array_push(lines) = line;
		}
	}
}

static void add_files(struct strlist *paths, const char *dir, const char *patterns)
{
	auto_strlist list = { 0 };
	strlist_words(&list, dir ? patterns : NULL, " ");
	strlist_each (pattern, &list)
		path_glob(dir, pattern, paths);
}

void rc_lines_read(struct rc_lines *lines, const struct strlist *env, const char *system_root)
{
	auto_free char *config = xdg_directory("XDG_CONFIG_HOME", ".config");
	auto_strlist paths = { 0 };
	add_files(&paths, home_directory(), ".bashrc .bash_profile .bash_login .profile");
	add_files(&paths, str_or(env_get(env, "ZDOTDIR"), home_directory()),
	          ".zshrc .zprofile .zshenv .zlogin");
	add_files(&paths, config, "fish/config.fish fish/conf.d/*.fish");
	add_files(&paths, system_root,
	          "etc/environment etc/profile etc/profile.d/*.sh etc/bash.bashrc");
	strlist_each (path, &paths)
		rc_file_read(lines, path);
}

void rc_lines_release(struct rc_lines *lines)
{
	array_each (line, lines) {
		free(line->file);
		free(line->text);
		free(line->variable);
		strlist_release(&line->values);
	}
	free(lines->items);
	*lines = (struct rc_lines){ 0 };
}

char *rc_origin(const struct rc_lines *lines, const char *variable, const char *value)
{
	array_each (line, lines) {
		if (!str_eq(line->variable, variable))
			continue;
		strlist_each (word, &line->values)
			if (str_eq(word, value) || path_same(word, value))
				return xasprintf(" (set at %s:%zu)", line->file, line->number);
	}
	return xstrdup("");
}
