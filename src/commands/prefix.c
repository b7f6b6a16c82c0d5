#include "commands/command.h"
#include "provide/session.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_session session = { 0 };
	if (!session_open(&session, &call->context, argument(call, 0), err) ||
	    !session_need_toolkit(&session, err))
		return STATUS_FAILED;
	puts(session.selection.toolkit.path);
	return STATUS_DONE;
}

const struct command prefix_command = {
	.name = "prefix",
	.usage = "[VERSION]",
	.summary = "Print a toolkit's directory",
	.details = "This is what CUDA_HOME becomes.",
	.most = 1,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
