#include "commands/providing.h"

static enum status run(struct invocation *call, struct error *err)
{
	char **words = call->rest;
	if (str_eq(*words, "--"))
		words++;
	else if (*words && **words == '-')
		return usage_error(call, err, "unknown option '%s'", *words);
	if (!*words)
		return usage_error(call, err, "a command is missing");

	auto_session session = { 0 };

	enum status status = session_provide(&session, call, words, err);
	if (status != STATUS_DONE)
		return status;
	session_activate(&session, true);
	return session_exec(&session, words, err);
}

const struct command run_command = {
	.name = "run",
	.usage = "[--] COMMAND...",
	.summary = "Install what this project needs, and run a command",
	.details =
	        "With no .cudaenv, it works out from the project's own files which CUDA that is, and writes one. The exit status is the command's own.",
	.raw = true,
	.run = run,
};
