#include "commands/command.h"
#include "provide/session.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_selection selection = { 0 };
	if (!context_select(&call->context, &selection, NULL, err))
		return STATUS_FAILED;
	const struct toolkit *toolkit = &selection.toolkit;
	auto_free char *cause = selection_cause(&selection);
	auto_free char *version =
	        toolkit->name ? version_text(toolkit->version, VERSION_PARTS) : NULL;
	if (option(call, "json"))
		ui_json(json_pack("{s:o,s:o,s:o,s:s,s:o}", "name",
		                  json_text(selection_name(&selection)), "version",
		                  json_text(version), "path", json_text(toolkit->path), "origin",
		                  origin_name(selection.origin), "project",
		                  json_text(selection.project.path)));
	else if (option(call, "short"))
		ui_result("%s", selection_name(&selection));
	else if (selection.origin == ORIGIN_DEFAULT)
		ui_result("system (no toolkit is chosen)");
	else
		ui_result("%s (set by %s)", selection_name(&selection), cause);
	return STATUS_DONE;
}

const struct command current_command = {
	.name = "current",
	.usage = "[--short | --json]",
	.summary = "Show the toolkit that applies here, and what chose it",
	.details =
	        "The first of these decides: CUDAENV_VERSION (set by 'cudaenv shell'), the nearest .cudaenv or .cuda-version, the global choice, the system.",
	.options = (const struct command_option[]){ { "short", NULL, "print only its name" },
	                                            OPTION_JSON,
	                                            { 0 } },
	.run = run,
};
