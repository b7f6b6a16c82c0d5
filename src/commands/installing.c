#include "commands/installing.h"

#include "base/fs.h"
#include "base/lock.h"
#include "commands/session.h"
#include "install/apply.h"
#include "install/compiler.h"
#include "install/relocate.h"
#include "project/facts.h"
#include "project/wheels.h"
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

/* Where another command is the point, standard output is that command's. */
static void say_installed(const struct invocation *call, const struct toolkit *toolkit,
                          bool changed)
{
	auto_free char *text =
	        changed ? xasprintf("installed CUDA %s in %s", toolkit->name, toolkit->path)
	                : xasprintf("CUDA %s is installed already, in %s", toolkit->name,
	                            toolkit->path);
	if (call->command->installs_aside && changed)
		report(REPORT_INFO, "%s", text);
	else if (!call->command->installs_aside && !option(call, "json"))
		ui_prose(2, "%s", text);
}

/* A library is in sight only where it is asked for. */
static void say_how_to_use(const struct installer *installer, const struct request *request,
                           const struct toolkit *toolkit, bool changed)
{
	const struct install_args *args = installer->args;
	auto_project here = { 0 };
	auto_error ignored = { 0 };
	auto_strlist unasked = { 0 };
	if (!args->project.path)
		project_find(&here, NULL, &ignored);
	const struct project *project = args->project.path ? &args->project : &here;
	array_each (library, &request->libraries)
		if (!request_library(&project->request, library->name))
			strlist_addf(&unasked, "%s%s%s", library->name,
			             library->version.count ? "@" : "",
			             library->version.count ? library->version.text : "");
	for (size_t i = 0; i < unasked.count; i++)
		str_replace(&unasked.items[i], str_shell_quote(unasked.items[i]));
	auto_free char *words = strlist_join(&unasked, " ");
	if (unasked.count && project->path)
		report(REPORT_NOTE, "this project does not use that yet; 'cudaenv add %s' makes it",
		       words);
	else if (args->count == 1 && !args->project.path &&
	         (unasked.count ||
	          (changed && !path_has(installer->call->settings.root, "current"))))
		report(REPORT_INFO,
		       "to use it, run 'cudaenv global %s', or 'local' for one project",
		       toolkit->name);
}

static bool builds_an_extension(const struct project_facts *facts)
{
	for (size_t kind = 0; kind < FRAMEWORK_KINDS; kind++)
		if (facts->builds_against[kind].file)
			return true;
	return false;
}

void lend_wheels(const struct settings *settings, const struct project *project,
                 const struct toolkit *toolkit)
{
	if (!project->path || !toolkit->name)
		return;
	auto_free char *top = path_parent(project->path);
	auto_free char *view = wheels_view_path(settings->root, project->path, toolkit);
	auto_strlist base = { 0 };
	auto_python python = { 0 };
	activation_base(&base);
	python_find(&python, top, settings, &base);
	if (!path_exists(view)) {
		auto_project_facts facts = { 0 };
		if (wheels_add_to(toolkit, &python))
			project_read(&facts, top, &(struct reading_options){ 0 });
		if (!builds_an_extension(&facts))
			return;
	}
	auto_error err = { 0 };
	if (!wheels_view_update(settings->root, project->path, toolkit, &python, &err))
		report(REPORT_WARNING, "cannot lend the headers of NVIDIA's wheels: %s",
		       err.message);
}

static enum status install_one(struct installer *installer, struct plan *plan,
                               const struct request *request, struct error *err)
{
	const struct invocation *call = installer->call;
	const struct toolkit *toolkit = &plan->ready;
	struct toolkit_use use = { &call->settings, toolkit, &installer->args->project,
		                   &installer->base };
	auto_toolkits before = { 0 };
	toolkits_of_root(&before, call->settings.root);
	bool is_first = !before.count;
	bool changed = false;
	struct goal goal = goal_for(installer, request);
	if (!plan_apply(plan, &call->settings, &goal, installer->generation, &changed, err))
		return STATUS_FAILED;
	say_installed(call, toolkit, changed);
	if (changed && (is_first || request->libraries.count))
		report(REPORT_INFO, "the licences that apply are in %s/licenses", toolkit->path);
	else if (!changed && !call->command->installs_aside && request->profile == PROFILE_UNSET &&
	         toolkit->record.profile == PROFILE_MINIMAL)
		report(REPORT_NOTE,
		       "it has the minimal profile; '--profile default' adds the math libraries");

	auto_verdict verdict = { 0 };
	bool checking = !option(call, "no-check");
	const char *last = verdict_last(call->settings.root, toolkit->name);
	if (!toolkit_make_usable(&use, &goal, checking ? &verdict : NULL, err))
		return STATUS_FAILED;
	if (checking)
		verdict_say_news(&verdict, toolkit->name, last);
	json_array_append_new(installer->results,
	                      json_pack("{s:s,s:o,s:b,s:o}", "name", toolkit->name, "path",
	                                json_text(toolkit->path), "changed", changed, "verdict",
	                                json_text(checking ? verdict_name(verdict.kind) : NULL)));
	if (checking && verdict.kind == VERDICT_FAILED)
		return STATUS_INVALID;
	if (!call->command->installs_aside)
		say_how_to_use(installer, request, toolkit, changed);
	lend_wheels(&call->settings, &installer->args->project, toolkit);
	return STATUS_DONE;
}

enum status install_all(const struct invocation *call, const struct install_args *args,
                        struct toolkit *last, struct error *err)
{
	if (!root_check_for_writing(call->settings.root, err))
		return STATUS_FAILED;
	if (!option(call, "dry-run") && !root_relocate(&call->settings, LOCK_WAIT_FOR_EVER, err))
		return STATUS_FAILED;

	CLEANUP(installer_release)
	struct installer installer = {
		call, args, { 0 }, root_generation(call->settings.root), json_array()
	};
	CLEANUP(plans_release) struct plans plans = { 0 };
	activation_base(&installer.base);
	/* All first, so that a mistake in the last version changes nothing. */
	array_each (request, args) {
		struct goal goal = goal_for(&installer, request);
		if (!plan_make(array_push(&plans), &call->settings, &goal, err))
			return STATUS_FAILED;
	}

	enum status status = STATUS_DONE;
	for (size_t i = 0; i < plans.count && !err->message; i++) {
		if (option(call, "dry-run"))
			describe(&installer, &plans.items[i]);
		else if (install_one(&installer, &plans.items[i], &args->items[i], err) !=
		         STATUS_DONE)
			status = err->message ? STATUS_FAILED : STATUS_INVALID;
	}
	if (last)
		toolkit_move(last, &plans.items[plans.count - 1].ready);
	if (option(call, "json") && !err->message)
		ui_json(json_incref(installer.results));
	return status;
}
