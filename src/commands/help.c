#include "commands/command.h"

static enum status run(struct invocation *call, struct error *err)
{
	const struct command *command =
	        call->arguments.count ? command_named(argument(call, 0)) : NULL;
	if (call->arguments.count && !command)
		return usage_error(call, err, "unknown command '%s'", argument(call, 0));
	if (command)
		print_help(command);
	else
		print_overview();
	return STATUS_DONE;
}

const struct command help_command = {
	.name = "help",
	.usage = "[COMMAND]",
	.summary = "Describe cudaenv, or one command",
	.most = 1,
	.no_settings = true,
	.run = run,
};
