#include "base/fs.h"
#include "base/lock.h"
#include "commands/install_args.h"
#include "commands/session.h"
#include "install/apply.h"
#include "install/compiler.h"
#include "install/relocate.h"
#include "select/root.h"

struct plans {
	struct plan *items;
	size_t count;
};

static void plans_release(struct plans *plans)
{
	array_each (plan, plans)
		plan_release(plan);
	free(plans->items);
}

struct installer {
	const struct invocation *call;
	const struct install_args *args;
	struct strlist base;
	char *generation; /* of the root, when the plans were made */
	json_t *results;
};

static void installer_release(struct installer *installer)
{
	strlist_release(&installer->base);
	free(installer->generation);
	json_decref(installer->results);
}

static struct goal goal_for(const struct installer *installer, const struct request *request)
{
	struct goal goal = install_args_goal(installer->args, request);
	goal.runfile = option(installer->call, "runfile");
	return goal;
}

static void describe(const struct installer *installer, const struct plan *plan)
{
	if (plan->ready.name)
		report(REPORT_INFO, "CUDA %s is installed already", plan->ready.name);
	else
		plan_announce(plan, &installer->call->settings, "would install");
	auto_rows table = { 0 };
	json_t *components = json_array();
	table_row(&table, "COMPONENT", "VERSION", "DOWNLOAD");
	array_each (component, &plan->recipe.record.components) {
		auto_free char *stored = store_find(&installer->call->settings, component->sha256);
		auto_free char *size = component->size ? str_size(component->size) : NULL;
		table_row(&table, component->name, component->version, stored ? "stored" : size);
		json_array_append_new(components,
		                      json_pack("{s:s,s:s,s:I,s:b}", "name", component->name,
		                                "version", component->version, "size",
		                                (json_int_t)component->size, "stored",
		                                stored != NULL));
	}
	auto_free char *name =
	        plan->ready.name ? xstrdup(plan->ready.name) : recipe_name(&plan->recipe);
	json_array_append_new(installer->results,
	                      json_pack("{s:s,s:b,s:o}", "name", name, "changed", !plan->ready.name,
	                                "components", components));
	if (!option(installer->call, "json") && !plan->ready.name)
		ui_table(&table);
}

static enum status install_one(struct installer *installer, struct plan *plan,
                               const struct request *request, struct error *err)
{
	const struct invocation *call = installer->call;
	const struct toolkit *toolkit = &plan->ready;
	struct toolkit_use use = { &call->settings, toolkit, &installer->args->project,
		                   &installer->base };
	bool changed = false;
	struct goal goal = goal_for(installer, request);
	if (!plan_apply(plan, &call->settings, &goal, installer->generation, &changed, err))
		return STATUS_FAILED;
	if (!option(call, "json"))
		ui_result(changed ? "installed CUDA %s in %s"
		                  : "CUDA %s is installed already, in %s",
		          toolkit->name, toolkit->path);
	if (changed)
		report(REPORT_INFO, "the licences that apply are in %s/licenses", toolkit->path);
	else if (request->profile == PROFILE_UNSET && toolkit->record.profile == PROFILE_MINIMAL)
		report(REPORT_NOTE,
		       "it has the minimal profile; '--profile default' adds the math libraries");

	auto_verdict verdict = { 0 };
	bool checking = !option(call, "no-check");
	if (!toolkit_make_usable(&use, &goal, checking ? &verdict : NULL, err))
		return STATUS_FAILED;
	if (checking)
		verdict_say(&verdict, toolkit->name);
	json_array_append_new(installer->results,
	                      json_pack("{s:s,s:o,s:b,s:o}", "name", toolkit->name, "path",
	                                json_text(toolkit->path), "changed", changed, "verdict",
	                                json_text(checking ? verdict_name(verdict.kind) : NULL)));
	if (checking && verdict.kind == VERDICT_FAILED)
		return STATUS_INVALID;
	if (changed && !installer->args->project.path &&
	    !path_has(call->settings.root, "current") && installer->args->count == 1)
		report(REPORT_INFO,
		       "to use it, run 'cudaenv global %s', or 'local' for one project",
		       toolkit->name);
	return STATUS_DONE;
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_install_args args = { 0 };
	if (option(call, "runfile") && (call->arguments.count > 1 || option(call, "source")))
		return usage_error(call, err, "a runfile is one release, and its own source");
	if (!root_check_for_writing(call->settings.root, err) ||
	    !install_args_read(&args, call, option(call, "locked"), err))
		return STATUS_FAILED;

	if (!option(call, "dry-run") && !root_relocate(&call->settings, LOCK_WAIT_FOR_EVER, err))
		return STATUS_FAILED;

	CLEANUP(installer_release)
	struct installer installer = {
		call, &args, { 0 }, root_generation(call->settings.root), json_array()
	};
	CLEANUP(plans_release) struct plans plans = { 0 };
	activation_base(&installer.base);
	/* All first, so that a mistake in the last version changes nothing. */
	array_each (request, &args) {
		struct goal goal = goal_for(&installer, request);
		if (!plan_make(array_push(&plans), &call->settings, &goal, err))
			return STATUS_FAILED;
	}

	enum status status = STATUS_DONE;
	for (size_t i = 0; i < plans.count && !err->message; i++) {
		if (option(call, "dry-run"))
			describe(&installer, &plans.items[i]);
		else if (install_one(&installer, &plans.items[i], &args.items[i], err) !=
		         STATUS_DONE)
			status = err->message ? STATUS_FAILED : STATUS_INVALID;
	}
	if (option(call, "json") && !err->message)
		ui_json(json_incref(installer.results));
	return status;
}

const struct command install_command = {
	.name = "install",
	.usage = "[VERSION...]",
	.summary = "Install toolkits, and validate them",
	.details =
	        "With no version, installs what the project's .cudaenv and its lock ask for. 'auto' is the newest release that suits this machine. For a toolkit that is installed already, --profile and --with add to it in place.",
	.options =
	        (const struct command_option[]){
	                INSTALL_OPTIONS,
	                { "source", "nvidia|conda", "use only this source" },
	                { "runfile", "FILE", "unpack a cuda_*_linux.run, without running it" },
	                { "locked", NULL, "fail unless the project's lock is there and current" },
	                { "dry-run", NULL, "only list what would be fetched" },
	                { "no-check", NULL, "skip validation" },
	                OPTION_JSON,
	                { 0 } },
	.most = ANY_NUMBER,
	.completes = ARGUMENTS_RELEASES,
	.run = run,
};
