#include "commands/edit.h"
#include "select/root.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_draft draft = { 0 };
	if (!root_check_for_writing(call->settings.root, err) || !draft_open(&draft, err) ||
	    !draft_add_items(&draft, call, &call->arguments, err))
		return STATUS_FAILED;
	return draft_settle(&draft, call, err);
}

const struct command add_command = {
	.name = "add",
	.usage = "ITEM...",
	.summary = "Add to what this project asks for, and install it",
	.details =
	        "An item is a component (npp), a library (nccl, cudnn@9), a host compiler (gcc@11), or KEY=VALUE for any other key of .cudaenv. That file, and its lock if there is one, change only if the install succeeds.",
	.options = (const struct command_option[]){ EDIT_OPTIONS, { 0 } },
	.fewest = 1,
	.most = ANY_NUMBER,
	.run = run,
};
