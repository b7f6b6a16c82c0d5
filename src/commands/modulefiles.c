#include "activate/module.h"
#include "base/fs.h"
#include "commands/command.h"
#include "provide/session.h"

/* The files that the directory is to hold are rows of a name and a text. */
static void add_file(struct rows *files, const char *name, const char *text)
{
	struct strlist *file = array_push(files);
	strlist_add(file, name);
	strlist_add(file, text);
}

static bool add_module(struct rows *files, const struct settings *settings,
                       const struct toolkit *toolkit, struct error *err)
{
	auto_free char *version = module_file(toolkit, MODULE_TCL);
	if (rows_find(files, version))
		return true;
	auto_strlist base = { 0 };
	auto_pairing pairing = { 0 };
	auto_error none = { 0 };
	activation_base(&base);
	if (!pairing_get(&pairing, &(struct pairing_query){ settings, toolkit, &base, NULL },
	                 &none))
		report(REPORT_WARNING, "%s; %s", none.message, none.hint);
	struct activation how = { settings, toolkit, .pairing = &pairing };
	for (enum module_language language = MODULE_TCL; language <= MODULE_LUA; language++) {
		auto_free char *name = module_file(toolkit, language);
		auto_free char *text = module_text(&how, language, err);
		if (!text)
			return false;
		add_file(files, name, text);
	}
	return true;
}

/* The global toolkit, else the newest that has no add-ons. */
static void add_default(struct rows *files, const struct settings *settings)
{
	auto_toolkit toolkit = { 0 };
	auto_error ignored = { 0 }; /* A global choice that is broken counts as none. */
	global_read(&toolkit, settings, "current", &ignored);
	if (!toolkit.root)
		toolkit_find(&toolkit, settings, &(struct request){ .version = spec_of("latest") });
	auto_free char *text = toolkit.root ? module_default_text(&toolkit) : NULL;
	if (text)
		add_file(files, ".version", text);
}

static bool list_files(struct rows *files, const struct settings *settings, struct error *err)
{
	auto_strlist roots = { 0 };
	strlist_add(&roots, settings->root);
	strlist_merge(&roots, &settings->shared_roots);
	strlist_each (root, &roots) {
		auto_toolkits toolkits = { 0 };
		toolkits_of_root(&toolkits, root);
		array_each (toolkit, &toolkits)
			if (!add_module(files, settings, toolkit, err))
				return false;
	}
	return true;
}

static bool is_foreign(const char *dir, const char *name)
{
	auto_free char *path = path_join(dir, name);
	return path_exists(path) && !module_is_ours(path);
}

static bool check_free(const struct rows *files, const char *dir, struct error *err)
{
	array_each (file, files) {
		if (!is_foreign(dir, file->items[0]))
			continue;
		error_set(err, "'%s/%s' is a module that cudaenv did not write", dir,
		          file->items[0]);
		return error_hint(err, "move it away, or name another directory");
	}
	return true;
}

/* Whether 'module load' goes by this file's name. */
static bool is_module_name(const char *name)
{
	return *name != '.' && !str_ends(name, ".lua");
}

static bool write_files(const struct rows *files, const char *dir, struct error *err)
{
	array_each (file, files) {
		auto_free char *path = path_join(dir, file->items[0]);
		if (!fs_write_text(path, file->items[1], 0644, err))
			return false;
		if (is_module_name(file->items[0]))
			ui_result("cuda/%s", file->items[0]);
	}
	return true;
}

static bool remove_stale(const struct rows *files, const char *dir, size_t *count,
                         struct error *err)
{
	auto_strlist names = { 0 };
	path_list(dir, &names);
	strlist_each (name, &names) {
		auto_free char *path = path_join(dir, name);
		if (rows_find(files, name) || !module_is_ours(path))
			continue;
		if (!fs_remove(path, err))
			return false;
		if (is_module_name(name))
			report(REPORT_INFO, "removed cuda/%s, whose toolkit is gone", name);
		++*count;
	}
	return true;
}

static enum status run(struct invocation *call, struct error *err)
{
	if (str_empty(argument(call, 0)))
		return usage_error(call, err, "the directory's name is empty");
	auto_free char *top = path_resolve(argument(call, 0));
	auto_free char *dir = path_join(top, "cuda");
	auto_rows files = { 0 };
	size_t removed = 0;
	if (!list_files(&files, &call->settings, err) || !check_free(&files, dir, err))
		return STATUS_FAILED;
	/* A default that the site chose stays. */
	if (!is_foreign(dir, ".version") && !path_has(dir, ".modulerc") &&
	    !path_has(dir, ".modulerc.lua") && !path_has(dir, "default"))
		add_default(&files, &call->settings);
	if (!write_files(&files, dir, err) || !remove_stale(&files, dir, &removed, err))
		return STATUS_FAILED;
	if (files.count) {
		auto_free char *quoted = str_shell_quote(top);
		report(REPORT_INFO, "to load them, first run: module use %s", quoted);
	} else if (!removed) {
		error_set(err, "there is no toolkit to write a module for");
		error_hint(err, "run 'cudaenv install VERSION' or 'cudaenv adopt'");
	}
	return status_of(!err->message);
}

const struct command modulefiles_command = {
	.name = "modulefiles",
	.usage = "DIR",
	.summary = "Write a module for each toolkit",
	.details =
	        "Writes DIR/cuda/VERSION for Lmod and Environment Modules, with the environment of 'cudaenv env VERSION'. Run it again after installing or uninstalling: it removes its own modules whose toolkits are gone, and touches no others.",
	.fewest = 1,
	.most = 1,
	.run = run,
};
