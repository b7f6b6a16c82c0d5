/* The start of cudaenv: finds the command, runs it, and turns its error into a status. */
#include "activate/preload.h"
#include "build/helper.h"
#include "commands/command.h"

#include <dlfcn.h>

static bool is_help(const char *word)
{
	return str_eq(word, "--help") || str_eq(word, "-h");
}

static bool wants_help(const struct command *command, char **words)
{
	if (command->raw)
		return command->summary && is_help(*words);
	for (; *words && !str_eq(*words, "--"); words++)
		if (is_help(*words))
			return true;
	return false;
}

/* What users of uv, rustup, mise and their like will type. Borrowed. */
static const char *familiar_advice(const char *name)
{
	static const struct {
		const char *words, *advice;
	} habits[] = {
		{ "update up", "did you mean 'upgrade'?" },
		{ "rm delete del",
		  "'uninstall' removes a toolkit, and 'remove' an item from this project" },
		{ "sync i new create setup", "'cudaenv install' gets what this project needs" },
		{ "build make",
		  "to build, run 'cudaenv run make', or the same with the project's own command" },
		{ "x", "did you mean 'exec'?" },
		{ "default", "did you mean 'global'?" },
		{ "override set", "did you mean 'local'?" },
		{ "unpin", "did you mean 'local --unset'?" },
		{ "activate switch",
		  "'shell VERSION' switches this shell, and 'init' prints the hook that it needs" },
		{ "deactivate", "did you mean 'shell system'?" },
		{ "search ls-remote list-remote available", "did you mean 'versions --remote'?" },
		{ "toolchain tree", "did you mean 'versions'?" },
		{ "show status info",
		  "'current' names the toolkit that applies here, and 'doctor' says more" },
		{ "where", "did you mean 'prefix'?" },
		{ "clean prune cache", "did you mean 'gc'?" },
		{ "freeze", "did you mean 'lock'?" },
		{ "link", "did you mean 'adopt'?" },
		{ "version", "did you mean '--version', 'versions' or 'current'?" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(habits); i++)
		if (str_has_word(habits[i].words, name))
			return habits[i].advice;
	return NULL;
}

static enum status unknown_command(const char *name, struct error *err)
{
	auto_strlist known = { 0 };
	for (const struct command *const *command = commands; *command; command++) {
		if ((*command)->summary)
			strlist_add(&known, (*command)->name);
		strlist_words(&known, (*command)->alias, " ");
	}
	const char *closest = str_closest(name, &known);
	error_set(err, "unknown command '%s'", name);
	if (familiar_advice(name))
		error_hint(err, "%s", familiar_advice(name));
	else if (closest)
		error_hint(err, "did you mean '%s'?", closest);
	else
		error_hint(err, "'cudaenv --help' lists the commands");
	return STATUS_USAGE;
}

static enum status dispatch(struct invocation *call, char **argv, struct error *err)
{
	if (str_eq(argv[1], "--version") || str_eq(argv[1], "-V")) {
		puts("cudaenv " PACKAGE_VERSION);
		return STATUS_DONE;
	}
	call->command = argv[1] ? command_named(argv[1]) : NULL;
	if (!argv[1] || is_help(argv[1])) {
		print_overview();
		return argv[1] ? STATUS_DONE : STATUS_USAGE;
	}
	if (!call->command)
		return unknown_command(argv[1], err);
	if (wants_help(call->command, argv + 2)) {
		print_help(call->command);
		return STATUS_DONE;
	}
	if (!command_parse(call, argv + 2, err) ||
	    (!call->command->no_settings && !settings_load(&call->settings, NULL, err)))
		return STATUS_FAILED;
	return call->command->run(call, err);
}

/* In a project with 'redirect', cudaenv is one of the programs that the library is loaded into. */
static void see_real_paths(void)
{
	__typeof__(&cudaenv_redirect_suspend) suspend = NULL;
	if (getenv(REDIRECT_VARIABLE))
		*(void **)&suspend = dlsym(RTLD_DEFAULT, "cudaenv_redirect_suspend");
	if (suspend)
		suspend();
}

static enum status status_of_error(const struct error *err)
{
	switch (err->kind) {
	case ERROR_USAGE:
		return STATUS_USAGE;
	case ERROR_VALIDATION:
		return STATUS_INVALID;
	case ERROR_NO_SUCH_COMMAND:
		return STATUS_NOT_FOUND;
	case ERROR_CANNOT_RUN:
		return STATUS_CANNOT_RUN;
	default:
		return STATUS_FAILED;
	}
}

int main(int argc, char **argv)
{
	if (argc < 1)
		return STATUS_USAGE;
	helpers_take_title_from(argc, argv);
	see_real_paths();
	ui_start();
	auto_error err = { 0 };
	struct invocation call = { 0 };
	call.context.settings = &call.settings;
	enum status status = dispatch(&call, argv, &err);
	if (!err.message && (fflush(stdout) != 0 || ferror(stdout)))
		error_errno(&err, "cannot write the result");
	if (err.message)
		ui_error(&err);
	if (status == STATUS_FAILED || (status == STATUS_DONE && err.message))
		status = status_of_error(&err);
	context_release(&call.context);
	settings_release(&call.settings);
	strlist_release(&call.arguments);
	strlist_release(&call.options);
	return (int)status;
}
