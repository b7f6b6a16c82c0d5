#include "activate/shims.h"
#include "commands/command.h"
#include "provide/session.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_session session = { 0 };
	if (!session_open(&session, &call->context, NULL, err))
		return STATUS_FAILED;
	const struct toolkit *toolkit = &session.selection.toolkit;
	auto_free char *path = toolkit->name
	                               ? toolkit_program(toolkit, argument(call, 0), err)
	                               : shims_bypass(&session.base, argument(call, 0), NULL, err);
	if (path)
		puts(path);
	return status_of(path);
}

const struct command which_command = {
	.name = "which",
	.usage = "TOOL",
	.summary = "Print the real path of a toolkit's program",
	.details = "It is the one that applies here, and never a shim.",
	.fewest = 1,
	.most = 1,
	.run = run,
};
