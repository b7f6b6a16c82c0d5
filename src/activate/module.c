#include "activate/module.h"

#include "base/fs.h"
#include "select/selection.h"

#define HEADING "#%Module\n# Written by 'cudaenv modulefiles', which replaces or removes it.\n"

char *module_version(const struct toolkit *toolkit)
{
	return str_substitute(toolkit->name, "+", "-");
}

/* Both programs pass a value through several languages, and lose these on the way. */
static bool check_spelling(const char *value, struct error *err)
{
	if (!strpbrk(value, "\\\"{}\t\r\n"))
		return true;
	error_set(err, "a module cannot hold '%s'", value);
	return error_hint(err, "use a path without braces, double quotes, backslashes or tabs");
}

static void write_variable(struct strbuf *out, const char *name, const char *value)
{
	if (str_has_word("PATH LD_LIBRARY_PATH PKG_CONFIG_PATH", name))
		strbuf_printf(out, "prepend-path %s {%s}\n", name, value);
	else if (str_eq(name, "NVCC_PREPEND_FLAGS"))
		strbuf_printf(out, "prepend-path --delim { } %s {%s}\n", name, value);
	else
		strbuf_printf(out, "$assign %s {%s}\n", name, value);
}

/* Taken from a real activation, so that a module and 'cudaenv env' cannot disagree. */
static void activate_alone(struct activated *active, const struct activation *how)
{
	auto_strlist base = { 0 };
	env_set(&base, "PATH", "");
	activate(active, how, &base);
	env_set(&active->env, VERSION_VARIABLE, how->toolkit->name);
	strlist_add(&active->names, VERSION_VARIABLE);
}

char *module_text(const struct settings *settings, const struct toolkit *toolkit,
                  const struct pairing *pairing, struct error *err)
{
	auto_activated plain = { 0 };
	auto_activated paired = { 0 };
	activate_alone(&plain, &(struct activation){ settings, toolkit, NULL, NULL });
	activate_alone(&paired, &(struct activation){ settings, toolkit, NULL, pairing });

	auto_strbuf text = { 0 };
	auto_strbuf compiler = { 0 };
	strbuf_printf(&text, "%s\nset toolkit {%s}\nset home {%s}\n%s\n", HEADING, toolkit->name,
	              toolkit->path, asset_text("templates/module.tcl"));
	strlist_each (name, &paired.names) {
		const char *value = env_get(&paired.env, name);
		if (!check_spelling(value, err))
			return NULL;
		bool general = strlist_has(&plain.names, name);
		if (!general)
			strbuf_putc(&compiler, '\t');
		write_variable(general ? &text : &compiler, name, value);
	}
	if (compiler.length)
		strbuf_printf(&text,
		              "\n# A host that lacks this compiler is left with its own.\n"
		              "if {[file executable {%s}]} {\n%s}\n",
		              pairing->compiler.cxx, strbuf_text(&compiler));
	return strbuf_detach(&text);
}

char *module_default_text(const struct toolkit *toolkit)
{
	auto_free char *version = module_version(toolkit);
	return xasprintf("%sset ModulesVersion \"%s\"\n", HEADING, version);
}

bool module_is_ours(const char *path)
{
	auto_free char *text = fs_read_text(path, 1 << 20);
	return text && str_after(text, HEADING);
}
