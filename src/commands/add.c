#include "commands/edit.h"
#include "select/root.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_draft draft = { 0 };
	if (!root_check_for_writing(call->settings.root, err) || !draft_open(&draft, err))
		return STATUS_FAILED;
	bool was_pinned = draft_has(&draft, "version");
	strlist_each (item, &call->arguments)
		if (!draft_add_item(&draft, item, err))
			return STATUS_FAILED;
	if (!was_pinned && !draft_infer(&draft, call, NULL, err))
		return STATUS_FAILED;
	if (!draft.path || (!*draft.saved && !draft_has(&draft, "version"))) {
		error_set(err, "there is no " PROJECT_FILE " here, and no project that uses CUDA");
		error_hint(err, "run 'cudaenv local VERSION' in the project first");
		return STATUS_USAGE;
	}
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
