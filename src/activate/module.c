#include "activate/module.h"

#include "activate/state.h"
#include "base/fs.h"
#include "select/selection.h"

#define MARK "Written by 'cudaenv modulefiles', which replaces or removes it.\n"

static const struct language {
	const char *suffix, *heading, *preamble;
	/* Statements about @NAME@ and @VALUE@. */
	const char *assign, *prepend_path, *prepend_flag, *if_compiler, *end;
} languages[] = {
	[MODULE_TCL] = {
		.suffix = "",
		.heading = "#%Module\n# " MARK,
		.preamble = "templates/module.tcl",
		.assign = "assign @NAME@ {@VALUE@}\n",
		.prepend_path = "prepend-path @NAME@ {@VALUE@}\n",
		.prepend_flag = "prepend-path --delim { } @NAME@ {@VALUE@}\n",
		.if_compiler = "\nif {[file exists {@VALUE@}]} {\n",
		.end = "}\n",
	},
	[MODULE_LUA] = {
		.suffix = ".lua",
		.heading = "-- " MARK,
		.preamble = "templates/module.lua",
		.assign = "pushenv(\"@NAME@\", \"@VALUE@\")\n",
		.prepend_path = "prepend_path(\"@NAME@\", \"@VALUE@\")\n",
		.prepend_flag = "prepend_path(\"@NAME@\", \"@VALUE@\", \" \")\n",
		.if_compiler = "\nif isFile(\"@VALUE@\") then\n",
		.end = "end\n",
	},
};

char *module_file(const struct toolkit *toolkit, enum module_language language)
{
	auto_free char *version = str_substitute(toolkit->name, "+", "-");
	return xasprintf("%s%s", version, languages[language].suffix);
}

/* A value passes through several languages on its way to the shell, and these would not survive. */
static bool check_spelling(const char *value, struct error *err)
{
	if (!strpbrk(value, "\\\"{}\t\r\n"))
		return true;
	error_set(err, "a module cannot hold '%s'", value);
	return error_hint(err, "use a path without braces, double quotes, backslashes or tabs");
}

static void fill(struct strbuf *out, const char *form, const char *name, const char *value)
{
	auto_free char *named = str_substitute(form, "@NAME@", name);
	auto_free char *whole = str_substitute(named, "@VALUE@", value);
	strbuf_puts(out, whole);
}

static const char *statement_for(const struct language *language, const char *name)
{
	if (str_has_word(
	            "PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH CPLUS_INCLUDE_PATH CPATH",
	            name))
		return language->prepend_path;
	return str_eq(name, "NVCC_PREPEND_FLAGS") ? language->prepend_flag : language->assign;
}

/* Taken from a real activation, so that a module and 'cudaenv env' cannot disagree. */
static void activate_alone(struct activated *active, const struct activation *how)
{
	auto_strlist base = { 0 };
	env_set(&base, "PATH", "");
	activate(active, how, &base);
	env_set(&active->env, VERSION_VARIABLE, how->toolkit->name);
	strlist_add(&active->names, VERSION_VARIABLE);
	/* Sets the shell hook's record aside, so that unloading brings it back with its values. */
	env_set(&active->env, STATE_VARIABLE, "none");
	strlist_add(&active->names, STATE_VARIABLE);
}

char *module_text(const struct activation *how, enum module_language language, struct error *err)
{
	const struct language *spelling = &languages[language];
	auto_activated plain = { 0 };
	auto_activated paired = { 0 };
	activate_alone(&plain,
	               &(struct activation){ how->settings, how->toolkit, .pairing = NULL });
	activate_alone(&paired, how);

	auto_strbuf text = { 0 };
	auto_strbuf compiler = { 0 };
	strbuf_printf(&text, "%s\n", spelling->heading);
	fill(&text, asset_text(spelling->preamble), how->toolkit->name, how->toolkit->path);
	strbuf_putc(&text, '\n');
	strlist_each (name, &paired.names) {
		const char *value = env_get(&paired.env, name);
		if (!check_spelling(value, err))
			return NULL;
		bool general = strlist_has(&plain.names, name);
		if (!general)
			strbuf_putc(&compiler, '\t');
		fill(general ? &text : &compiler, statement_for(spelling, name), name, value);
	}
	/* A host that lacks this compiler is left with its own. */
	if (compiler.length) {
		fill(&text, spelling->if_compiler, "", how->pairing->compiler.cxx);
		strbuf_printf(&text, "%s%s", strbuf_text(&compiler), spelling->end);
	}
	return strbuf_detach(&text);
}

char *module_default_text(const struct toolkit *toolkit)
{
	auto_free char *version = module_file(toolkit, MODULE_TCL);
	return xasprintf("%sset ModulesVersion \"%s\"\n", languages[MODULE_TCL].heading, version);
}

bool module_is_ours(const char *path)
{
	auto_free char *text = fs_read_text(path, 1 << 20);
	return text && (str_after(text, languages[MODULE_TCL].heading) ||
	                str_after(text, languages[MODULE_LUA].heading));
}
