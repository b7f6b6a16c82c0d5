#include "commands/install_report.h"
#include "commands/options.h"
#include "provide/items.h"
#include "provide/transaction.h"
#include "select/root.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_install_report out = { 0 };
	auto_transaction transaction = { .options = install_report_open(&out, call) };
	if (!root_check_for_writing(call->settings.root, err) ||
	    !draft_open(&transaction.draft, &call->context, err))
		return STATUS_FAILED;
	if (!*transaction.draft.saved) {
		error_set(err, "there is no " PROJECT_FILE " here");
		error_hint(err, "to remove a toolkit, run 'cudaenv uninstall VERSION'");
		return STATUS_USAGE;
	}
	strlist_each (item, &call->arguments)
		if (!draft_remove_item(&transaction.draft, item, err))
			return STATUS_FAILED;
	return status_of(transaction_run_aloud(&transaction, &call->context, err));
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
