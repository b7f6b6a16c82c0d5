#include "commands/edit.h"
#include "select/root.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_draft draft = { 0 };
	if (!root_check_for_writing(call->settings.root, err) || !draft_open(&draft, err))
		return STATUS_FAILED;
	if (!*draft.saved) {
		error_set(err, "there is no " PROJECT_FILE " here");
		error_hint(err, "to remove a toolkit, run 'cudaenv uninstall VERSION'");
		return STATUS_USAGE;
	}
	strlist_each (item, &call->arguments)
		if (!draft_remove_item(&draft, item, err))
			return STATUS_FAILED;
	return draft_settle(&draft, call, err);
}

const struct command remove_command = {
	.name = "remove",
	.usage = "ITEM...",
	.summary = "Take something out of what this project asks for",
	.details =
	        "An item is a component, a library, or any other key of .cudaenv. Its lock follows, if there is one. No toolkit is deleted: 'cudaenv uninstall' does that.",
	.options = (const struct command_option[]){ EDIT_OPTIONS, { 0 } },
	.fewest = 1,
	.most = ANY_NUMBER,
	.run = run,
};
