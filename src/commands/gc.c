#include "base/path.h"
#include "commands/command.h"
#include "select/root.h"
#include "store/collect.h"

static enum status run(struct invocation *call, struct error *err)
{
	const char *root = call->settings.root;
	bool removing = !option(call, "dry-run") && root_exists(root);
	auto_store store = { 0 };
	auto_garbage garbage = { 0 };
	if (!(removing ? store_open(&store, &call->settings, "'cudaenv gc'", err)
	               : root_check_for_writing(root, err)) ||
	    !garbage_find(&garbage, &call->settings, err) ||
	    (removing && !garbage_remove(&store, &garbage, err)))
		return STATUS_FAILED;

	if (option(call, "json")) {
		ui_json(json_pack("{s:I,s:o,s:b}", "bytes", (json_int_t)garbage.bytes, "paths",
		                  json_texts(&garbage.paths), "removed", removing));
		return STATUS_DONE;
	}
	auto_free char *size = str_size(garbage.bytes);
	strlist_each (path, &garbage.paths)
		if (!removing)
			ui_result("%s", path);
	if (garbage.paths.count)
		ui_result("%s %s", removing ? "freed" : "would free", size);
	else
		ui_result("nothing to free");
	return STATUS_DONE;
}

const struct command gc_command = {
	.name = "gc",
	.usage = "[--dry-run]",
	.summary = "Free the space that no toolkit uses",
	.details =
	        "Removes unpacked archives that belong to no installed toolkit, unfinished downloads, and what other hosts have not used for 30 days.",
	.options = (const struct command_option[]){ { "dry-run", NULL,
	                                              "only list what would be removed" },
	                                            OPTION_JSON,
	                                            { 0 } },
	.run = run,
};
