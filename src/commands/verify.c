#include "base/lock.h"
#include "base/path.h"
#include "commands/command.h"
#include "install/relocate.h"
#include "install/repair.h"
#include "select/root.h"

static void list(const char *toolkit, const char *what, const struct strlist *paths)
{
	strlist_each (path, paths)
		ui_result("%s: %s: %s", toolkit, what, path);
}

static bool is_damaged(const struct invocation *call, const struct installed_tree *tree,
                       json_t *results)
{
	auto_inspection found = { 0 };
	bool damaged =
	        tree_is_damaged(&found, &call->settings, tree, option(call, "repair") != NULL);
	if (!path_exists(tree->home)) /* It was uninstalled beside us. */
		return false;
	json_array_append_new(results, json_pack("{s:s,s:o,s:o,s:o,s:b}", "name", tree->name,
	                                         "changed", json_texts(&found.changed), "missing",
	                                         json_texts(&found.missing), "extra",
	                                         json_texts(&found.extra), "repaired",
	                                         damaged && option(call, "repair")));
	if (option(call, "json"))
		return damaged;
	list(tree->name, "changed", &found.changed);
	list(tree->name, "missing", &found.missing);
	list(tree->name, "extra", &found.extra);
	if (!damaged)
		ui_result("%s: all %zu files are intact", tree->name, found.files);
	return damaged;
}

static enum status run(struct invocation *call, struct error *err)
{
	const struct settings *settings = &call->settings;
	const char *named = argument(call, 0);
	struct spec spec = { 0 };
	auto_store store = { 0 };
	if (!root_check(settings->root, err) ||
	    (named && !str_after(named, "gcc@") && !spec_parse(named, &spec, err)))
		return STATUS_FAILED;
	if (option(call, "repair") && root_exists(settings->root) &&
	    (!root_relocate(settings, LOCK_WAIT_FOR_EVER, err) ||
	     !store_open(&store, settings, "'cudaenv verify'", err)))
		return STATUS_FAILED;

	auto_installed_trees trees = { 0 };
	json_auto_t *results = json_array();
	size_t damaged = 0;
	installed_trees_list(&trees, settings->root);
	array_each (tree, &trees) {
		bool meant = !named || spec_matches(&spec, tree->version) ||
		             str_eq(str_or(spec.text, named), tree->name);
		if (!meant || !is_damaged(call, tree, results))
			continue;
		if (!option(call, "repair"))
			damaged++;
		else if (tree_repair(&store, tree, err))
			report(REPORT_INFO, "repaired %s%s", tree->is_compiler ? "" : "CUDA ",
			       tree->name);
		else
			return STATUS_FAILED;
	}
	if (option(call, "json"))
		ui_json(json_incref(results));
	if (damaged) {
		error_set(err, "%zu toolkit%s damaged", damaged, damaged == 1 ? " is" : "s are");
		error_hint(err, "run 'cudaenv verify --repair'");
	} else if (!json_array_size(results) && call->arguments.count) {
		error_set(err, "no toolkit that cudaenv laid out in this root matches '%s'", named);
		error_hint(err, "'cudaenv versions' lists the toolkits");
	} else if (!json_array_size(results)) {
		report(REPORT_INFO, "there is no toolkit to verify");
	}
	return status_of(!err->message);
}

const struct command verify_command = {
	.name = "verify",
	.usage = "[VERSION | gcc@N] [--repair]",
	.summary = "Check installed files against their digests",
	.details =
	        "Lists each changed, missing and extra file. Extra files are taken to be yours: they are no failure, and a repair keeps them.",
	.options =
	        (const struct command_option[]){
	                { "repair", NULL,
	                  "restore changed and missing files, fetching again if need be" },
	                OPTION_JSON,
	                { 0 } },
	.most = 1,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
