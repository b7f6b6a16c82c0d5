#include "base/fs.h"
#include "commands/install_args.h"
#include "commands/session.h"
#include "install/plan.h"
#include "machine/releases.h"
#include "select/root.h"
#include "source/conda_client.h"
#include "store/gcc.h"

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

static char *root_generation(const struct settings *settings)
{
	auto_free char *path = path_join(settings->root, "changed");
	return fs_read_text(path, 100);
}

static bool make_plan(const struct installer *installer, struct plan *plan,
                      const struct request *request, struct error *err)
{
	const struct invocation *call = installer->call;
	const struct lockfile *lock = &installer->args->lock;
	struct order order = { request, option(call, "source"), option(call, "runfile"),
		               lock->request ? lock : NULL, installer->args->project.path != NULL };
	return plan_make(plan, &call->settings, &order, err);
}

static uint64_t to_fetch(const struct settings *settings, const struct plan *plan, size_t *count)
{
	uint64_t bytes = 0;
	*count = 0;
	array_each (component, &plan->recipe.components) {
		auto_free char *stored = store_find(settings, component->sha256);
		*count += !stored;
		bytes += stored ? 0 : component->size;
	}
	return bytes;
}

/* Before the download, so that there is time to think again. */
static void announce(const struct installer *installer, const struct plan *plan, const char *verb)
{
	auto_driver driver = { 0 };
	auto_findings findings = { 0 };
	driver_probe(&driver, &installer->base);
	release_findings(plan->recipe.version, NULL, &driver, &findings);
	array_each (finding, &findings) {
		finding->severity = SEVERITY_WARNING;
		ui_finding(finding);
	}
	size_t count = 0;
	auto_free char *name = recipe_name(&plan->recipe);
	auto_free char *size = str_size(to_fetch(&installer->call->settings, plan, &count));
	auto_free char *work =
	        count ? xasprintf("%zu to fetch%s%s", count, str_eq(size, "0 B") ? "" : ", ",
	                          str_eq(size, "0 B") ? "" : size)
	              : xstrdup("all stored already");
	report(REPORT_INFO, "%s CUDA %s (%s) from %s: %s", verb, name,
	       str_or(profile_name(plan->recipe.profile), "a view"), plan->recipe.source, work);
}

static void describe(const struct installer *installer, const struct plan *plan)
{
	if (plan->ready.name)
		report(REPORT_INFO, "CUDA %s is installed already", plan->ready.name);
	else
		announce(installer, plan, "would install");
	auto_rows table = { 0 };
	json_t *components = json_array();
	table_row(&table, "COMPONENT", "VERSION", "DOWNLOAD");
	array_each (component, &plan->recipe.components) {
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

static bool carry_out(struct installer *installer, struct plan *plan, const struct request *request,
                      bool *changed, struct error *err)
{
	const struct settings *settings = &installer->call->settings;
	auto_store store = { 0 };
	auto_free char *purpose =
	        xasprintf("'cudaenv install %s'", str_or(plan->recipe.release, ""));
	if (!plan->ready.name && (!store_check_space(settings, &plan->recipe.components, err) ||
	                          !store_open(&store, settings, purpose, err)))
		return false;
	/* While we waited, another may have done some of the work, or removed what we counted on.
	 */
	auto_free char *generation = root_generation(settings);
	if (!plan->ready.name && !str_eq(generation, installer->generation) &&
	    !make_plan(installer, plan, request, err))
		return false;
	*changed = !plan->ready.name;
	if (!*changed)
		return true;
	announce(installer, plan, "installing");
	return plan_apply(plan, &store, err);
}

static bool install_gcc(const struct settings *settings, int major, struct error *err)
{
	auto_free char *home = gcc_home(settings->root, major);
	auto_store store = { 0 };
	if (path_has(home, "bin/g++"))
		return true;
	report(REPORT_INFO, "installing gcc %d from conda-forge, for nvcc's use only", major);
	return store_open(&store, settings, "the installation of gcc", err) &&
	       plan_gcc(&store, major, err);
}

/* Whether there now is a compiler that was not there before. */
static bool rescue_with_gcc(const struct toolkit_use *use, const char *why)
{
	struct pairing_query query = use_pairing_query(use);
	int major = pairing_wanted_gcc(&query);
	auto_free char *client = conda_client(use->settings);
	auto_free char *home = gcc_home(use->settings->root, major);
	auto_error err = { 0 };
	/* Our gcc relies on the system's C library and linker. */
	if (!major || !client || path_exists(home) || !path_exists("/usr/include/stdio.h"))
		return false;
	report(REPORT_NOTE, "%s", why);
	if (install_gcc(use->settings, major, &err))
		return true;
	report(REPORT_WARNING, "%s", err.message);
	return false;
}

static bool provide_compiler(const struct installer *installer, const struct toolkit_use *use,
                             struct error *err)
{
	struct pairing_query query = use_pairing_query(use);
	int asked = installer->args->gcc < 0 ? pairing_wanted_gcc(&query) : installer->args->gcc;
	if (asked)
		return install_gcc(use->settings, asked, err);
	auto_pairing pairing = { 0 };
	auto_error none = { 0 };
	if (!pairing_get(&pairing, &query, &none) &&
	    !(none.kind == ERROR_ABSENT && rescue_with_gcc(use, none.message)) &&
	    option(installer->call, "no-check"))
		report(REPORT_WARNING, "%s; %s", none.message, none.hint);
	return true;
}

static bool prove(const struct installer *installer, const struct toolkit_use *use,
                  struct verdict *verdict, struct error *err)
{
	if (!validate(verdict, use, installer->args->gcc ? EFFORT_FRESH : EFFORT_RUN, err))
		return false;
	const struct finding *mismatch = str_eq(verdict->stage, "compile")
	                                         ? findings_get(&verdict->findings, "host-compiler")
	                                         : NULL;
	if (mismatch && rescue_with_gcc(use, mismatch->message) &&
	    !validate(verdict, use, EFFORT_FRESH, err))
		return false;
	auto_free char *compiler =
	        verdict->pairing.compiler.cxx ? compiler_title(&verdict->pairing.compiler) : NULL;
	if (verdict->kind != VERDICT_FAILED && !verdict->pairing.is_default)
		report(REPORT_INFO, "CUDA %s will use %s (%s)", use->toolkit->name, compiler,
		       verdict->pairing.compiler.cxx);
	verdict_say(verdict, use->toolkit->name);
	return true;
}

/* A tree with add-ons comes with its plain twin, which needs its environment file too. */
static bool prepare_plain_twin(const struct toolkit_use *use, struct error *err)
{
	auto_free char *release = xstrndup(use->toolkit->name, strcspn(use->toolkit->name, "+"));
	auto_toolkit twin = { 0 };
	return str_eq(release, use->toolkit->name) ||
	       !toolkit_open(&twin, use->settings->root, release) ||
	       prepare_unchecked(&(struct toolkit_use){ use->settings, &twin, NULL, use->base },
	                         err);
}

static enum status install_one(struct installer *installer, struct plan *plan,
                               const struct request *request, struct error *err)
{
	const struct invocation *call = installer->call;
	const struct toolkit *toolkit = &plan->ready;
	struct toolkit_use use = { &call->settings, toolkit, &installer->args->project,
		                   &installer->base };
	bool changed = false;
	if (!carry_out(installer, plan, request, &changed, err))
		return STATUS_FAILED;
	if (!option(call, "json"))
		ui_result(changed ? "installed CUDA %s in %s"
		                  : "CUDA %s is installed already, in %s",
		          toolkit->name, toolkit->path);
	if (changed)
		report(REPORT_INFO, "the licences that apply are in %s/licenses", toolkit->path);

	auto_verdict verdict = { 0 };
	bool checking = !option(call, "no-check");
	if (!provide_compiler(installer, &use, err) || !prepare_plain_twin(&use, err) ||
	    !(checking ? prove(installer, &use, &verdict, err) : prepare_unchecked(&use, err)))
		return STATUS_FAILED;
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

	CLEANUP(installer_release)
	struct installer installer = {
		call, &args, { 0 }, root_generation(&call->settings), json_array()
	};
	CLEANUP(plans_release) struct plans plans = { 0 };
	activation_base(&installer.base);
	/* All first, so that a mistake in the last version changes nothing. */
	array_each (request, &args)
		if (!make_plan(&installer, array_push(&plans), request, err))
			return STATUS_FAILED;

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
