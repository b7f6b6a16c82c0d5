#include "activate/shims.h"
#include "base/path.h"
#include "commands/command.h"
#include "install/plan.h"
#include "select/root.h"
#include "store/inspect.h"

static void list(const char *toolkit, const char *what, const struct strlist *paths)
{
	strlist_each (path, paths)
		ui_result("%s: %s: %s", toolkit, what, path);
}

static bool is_damaged(const struct invocation *call, const struct toolkit *toolkit,
                       json_t *results)
{
	auto_inspection found = { 0 };
	auto_error unlisted = { 0 };
	if (!inspect(&found, toolkit->path, true, &unlisted))
		strlist_add(&found.missing, META_FILES);
	auto_components components = { 0 };
	components_read(&components, &toolkit->record);
	array_each (component, &components) {
		auto_free char *stored = store_find(&call->settings, component->sha256);
		if (!stored)
			strlist_addf(&found.missing, "../../store/%s", component->sha256);
	}
	bool damaged = found.changed.count || found.missing.count;
	json_array_append_new(results, json_pack("{s:s,s:o,s:o,s:o,s:b}", "name", toolkit->name,
	                                         "changed", json_texts(&found.changed), "missing",
	                                         json_texts(&found.missing), "extra",
	                                         json_texts(&found.extra), "repaired",
	                                         damaged && option(call, "repair")));
	if (option(call, "json"))
		return damaged;
	list(toolkit->name, "changed", &found.changed);
	list(toolkit->name, "missing", &found.missing);
	list(toolkit->name, "extra", &found.extra);
	if (!damaged)
		ui_result("%s: all %zu files are intact", toolkit->name, found.files);
	return damaged;
}

/* An edit through a hard link reaches the store too; then the archive is fetched again. */
static bool repair(struct store *store, const struct toolkit *toolkit, struct error *err)
{
	auto_recipe recipe = { 0 };
	auto_components broken = { 0 };
	recipe_read(&recipe, toolkit);
	array_each (component, &recipe.components) {
		auto_free char *stored = store_find(store->settings, component->sha256);
		if (stored && inspect_stored(stored))
			continue;
		report(REPORT_INFO, "the stored copy of %s is damaged; fetching it again",
		       component->name);
		components_add(&broken, component);
	}
	return (plan_fetch(store, &broken, true, err) &&
	        plan_recompose(store, &recipe, true, err) && shims_refresh(store->settings, err)) ||
	       error_wrap(err, "cannot repair CUDA %s", toolkit->name);
}

static enum status run(struct invocation *call, struct error *err)
{
	const struct settings *settings = &call->settings;
	struct spec spec = spec_of("latest");
	auto_store store = { 0 };
	if (!root_check(settings->root, err) ||
	    (call->arguments.count && !spec_parse(argument(call, 0), &spec, err)) ||
	    (option(call, "repair") && root_exists(settings->root) &&
	     !store_open(&store, settings, "'cudaenv verify'", err)))
		return STATUS_FAILED;

	auto_toolkits toolkits = { 0 };
	json_auto_t *results = json_array();
	size_t damaged = 0;
	toolkits_of_root(&toolkits, settings->root);
	array_each (toolkit, &toolkits) {
		if (!toolkit->composed ||
		    !(spec_matches(&spec, toolkit->version) || str_eq(spec.text, toolkit->name)) ||
		    !is_damaged(call, toolkit, results))
			continue;
		if (!option(call, "repair"))
			damaged++;
		else if (repair(&store, toolkit, err))
			report(REPORT_INFO, "repaired CUDA %s", toolkit->name);
		else
			return STATUS_FAILED;
	}
	if (option(call, "json"))
		ui_json(json_incref(results));
	if (damaged) {
		error_set(err, "%zu toolkit%s damaged", damaged, damaged == 1 ? " is" : "s are");
		error_hint(err, "run 'cudaenv verify --repair'");
	} else if (!json_array_size(results) && call->arguments.count) {
		error_set(err, "no toolkit that cudaenv laid out in this root matches '%s'",
		          spec.text);
		error_hint(err, "'cudaenv versions' lists the toolkits");
	} else if (!json_array_size(results)) {
		report(REPORT_INFO, "there is no toolkit to verify");
	}
	return status_of(!err->message);
}

const struct command verify_command = {
	.name = "verify",
	.usage = "[VERSION] [--repair]",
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
