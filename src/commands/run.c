#include "build/attempt.h"
#include "build/relay.h"
#include "commands/command.h"

static enum status run(struct invocation *call, struct error *err)
{
	char **words = call->rest;
	bool fixing = str_eq(*words, "--fix");
	words += fixing;
	if (str_eq(*words, "--"))
		words++;
	else if (*words && **words == '-')
		return usage_error(call, err, "unknown option '%s'", *words);
	if (!*words)
		return usage_error(call, err, "a command is missing");

	struct ending ending;
	call->context.command = words;
	struct build_options options = { fixing, ui_can_ask() ? ui_confirm : NULL };
	bool done = build_run(&call->context, options, &ending, err);
	if (!ending.ran)
		return STATUS_FAILED;
	if (ending.signal)
		die_by_signal(ending.signal);
	/* A cure that failed leaves the status to the command. */
	if (!done && err->message)
		ui_error(err);
	error_release(err);
	return (enum status)ending.status;
}

const struct command run_command = {
	.name = "run",
	.usage = "[--fix] [--] COMMAND...",
	.summary = "Install what this project needs, and run a command",
	.details =
	        "With no .cudaenv, it works out from the project's own files which CUDA that is, and writes one. If the command fails for a reason of CUDA's, the cause and the cure follow its output. The exit status is the command's own.",
	.options =
	        (const struct command_option[]){
	                { "fix", NULL, "apply the cure to .cudaenv, and run the command again" },
	                { 0 } },
	.raw = true,
	.run = run,
};
