#include "activate/dialect.h"

static void assign_sh(struct strbuf *out, const char *name, const char *value)
{
	auto_free char *quoted = value ? str_shell_quote(value) : NULL;
	if (value)
		strbuf_printf(out, "export %s=%s;\n", name, quoted);
	else
		strbuf_printf(out, "unset %s;\n", name);
}

/* Puts a backslash before each special character, and spells a newline in the given way. */
static char *enclose(const char *text, char quote, const char *special, const char *newline)
{
	struct strbuf out = { 0 };
	strbuf_putc(&out, quote);
	for (; *text; text++) {
		if (strchr(special, *text))
			strbuf_putc(&out, '\\');
		if (*text == '\n')
			strbuf_puts(&out, newline);
		else
			strbuf_putc(&out, *text);
	}
	strbuf_putc(&out, quote);
	return strbuf_detach(&out);
}

static char *quote_fish(const char *text)
{
	return enclose(text, '\'', "\\'", "'\\n'");
}

/* fish splits any variable whose name ends in PATH at colons by itself. */
static void assign_fish(struct strbuf *out, const char *name, const char *value)
{
	auto_free char *quoted = value ? quote_fish(value) : NULL;
	if (value)
		strbuf_printf(out, "set -gx %s %s;\n", name, quoted);
	else
		strbuf_printf(out, "set -e %s; true;\n", name);
}

static char *quote_csh(const char *text)
{
	auto_free char *inner = str_substitute(text, "'", "'\\''");
	auto_free char *calm = str_substitute(inner, "!", "'\\!'");
	auto_free char *lines = str_substitute(calm, "\n", "\\\n");
	return xasprintf("'%s'", lines);
}

static void assign_csh(struct strbuf *out, const char *name, const char *value)
{
	auto_free char *quoted = value ? quote_csh(value) : NULL;
	if (value)
		strbuf_printf(out, "setenv %s %s;\n", name, quoted);
	else
		strbuf_printf(out, "unsetenv %s;\n", name);
}

/* Plain where it can be, since 'docker --env-file' knows no quotes. Single quotes keep every
 * reader from expanding anything, but cannot hold a quote or a newline. */
static char *quote_dotenv(const char *text)
{
	if (!strpbrk(text, " \t\r\n\"'`$\\#;&|<>()*?[]~!"))
		return xstrdup(text);
	return strpbrk(text, "'\n\\") ? enclose(text, '"', "\\\"$`", "\\n")
	                              : xasprintf("'%s'", text);
}

static void assign_dotenv(struct strbuf *out, const char *name, const char *value)
{
	auto_free char *quoted = quote_dotenv(str_or(value, ""));
	strbuf_printf(out, "%s=%s\n", name, quoted);
}

static void assign_github(struct strbuf *out, const char *name, const char *value)
{
	value = str_or(value, "");
	if (!strpbrk(value, "\r\n")) {
		strbuf_printf(out, "%s=%s\n", name, value);
		return;
	}
	auto_strbuf end = { 0 };
	strbuf_puts(&end, "END");
	while (strstr(value, strbuf_text(&end)))
		strbuf_putc(&end, '_');
	strbuf_printf(out, "%s<<%s\n%s\n%s\n", name, strbuf_text(&end), value, strbuf_text(&end));
}

const struct dialect *dialect_named(const char *name)
{
	static const struct dialect dialects[] = {
		{ "sh bash zsh", true, str_shell_quote, assign_sh },
		{ "fish", true, quote_fish, assign_fish },
		{ "csh tcsh", true, quote_csh, assign_csh },
		{ "dotenv", false, quote_dotenv, assign_dotenv },
		{ "github", false, xstrdup, assign_github },
	};
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		if (str_has_word(dialects[i].names, name))
			return &dialects[i];
	return NULL;
}

void dialect_write(const struct dialect *dialect, struct strbuf *out, const struct strlist *names,
                   const struct strlist *env)
{
	strlist_each (name, names)
		dialect->assign(out, name, env_get(env, name));
}
