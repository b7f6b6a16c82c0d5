#include "activate/dialect.h"
#include "commands/options.h"

#define PREVIOUS_VARIABLE "CUDAENV_PREVIOUS"

static enum status show(struct error *err)
{
	const char *version = getenv(VERSION_VARIABLE);
	if (str_empty(version)) {
		error_set(err, "this shell has no version of its own");
		error_hint(
		        err,
		        "'cudaenv shell VERSION' sets one; 'cudaenv current' shows what applies");
		return STATUS_FAILED;
	}
	ui_result("%s", version);
	return STATUS_DONE;
}

static enum status run(struct invocation *call, struct error *err)
{
	const char *wanted = argument(call, 0);
	if (wanted && option(call, "unset"))
		return usage_error(call, err, "--unset takes no version");
	if (!wanted && !option(call, "unset"))
		return call->options.count ? usage_error(call, err, "a version is missing")
		                           : show(err);

	/* The hook's function sets this, and evaluates what we print. */
	const struct dialect *dialect = dialect_named(str_or(getenv("CUDAENV_SHELL"), "-"));
	if (!dialect) {
		error_set(err, "only the hook can change this shell, and it is not loaded");
		error_hint(
		        err,
		        "run 'eval \"$(cudaenv init bash)\"' (or zsh, or fish) first, or use 'cudaenv exec'");
		return STATUS_FAILED;
	}
	if (str_eq(wanted, "-") && !getenv(PREVIOUS_VARIABLE)) {
		error_set(err, "this shell has not been switched yet");
		error_hint(err, "name a version");
		return STATUS_FAILED;
	}
	if (str_eq(wanted, "-"))
		wanted = str_or(getenv(PREVIOUS_VARIABLE), NULL);

	auto_session session = { 0 };
	struct spec spec;
	struct switching how = switch_options(call, ORIGIN_SHELL);
	if (wanted && (!switch_version(&call->context, &how, wanted, &spec, err) ||
	               !session_open(&session, &call->context, spec.text, err) ||
	               !switch_allowed(&session, &how, err)))
		return STATUS_FAILED;
	const char *chosen = wanted ? selection_name(&session.selection) : NULL;
	auto_strbuf code = { 0 };
	if (!str_eq(chosen, getenv(VERSION_VARIABLE)))
		dialect->assign(&code, PREVIOUS_VARIABLE, str_or(getenv(VERSION_VARIABLE), ""));
	dialect->assign(&code, VERSION_VARIABLE, chosen);
	fputs(strbuf_text(&code), stdout);
	if (chosen)
		report(REPORT_INFO, "this shell now uses %s", chosen);
	return STATUS_DONE;
}

const struct command shell_command = {
	.name = "shell",
	.alias = "use",
	.usage = "[VERSION | - | --unset]",
	.summary = "Switch this shell",
	.details =
	        "The choice outranks any project's and the global one, and needs the hook (see 'cudaenv init'). The kernel is run first. '-' goes back to the choice before.",
	.options =
	        (const struct command_option[]){
	                { "unset", NULL, "follow projects and the global choice again" },
	                SWITCH_OPTIONS,
	                { 0 } },
	.most = 1,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
