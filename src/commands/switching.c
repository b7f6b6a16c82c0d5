#include "commands/switching.h"

#include "choose/automatic.h"
#include "commands/installing.h"

/* The switch that follows validates it. */
static bool install_first(const struct invocation *call, const char *text,
                          const struct request *wanted, struct error *err)
{
	auto_strlist arguments = { 0 };
	auto_strlist options = { 0 };
	auto_install_args args = { 0 };
	strlist_add(&arguments, text);
	strlist_add(&options, "no-check=");
	struct invocation install = {
		call->command, call->settings, arguments, options, NULL, NULL
	};
	if (!install_args_read(&args, &install, false, err))
		return false;
	struct request rest = *wanted;
	rest.version = (struct spec){ 0 };
	request_merge(&args.items[0], &rest);
	return install_all(&install, &args, NULL, err) == STATUS_DONE;
}

/* With --install, or if the user agrees. What a project lists comes along, except for the global
 * choice. */
static bool install_if_missing(const struct invocation *call, const struct spec *spec,
                               struct error *err)
{
	auto_project project = { 0 };
	auto_toolkit found = { 0 };
	auto_error ignored = { 0 };
	const struct listener *listener = report_listen(NULL);
	if (!str_eq(call->command->name, "global"))
		project_find(&project, NULL, &ignored);
	report_listen(listener);
	project.request.version = *spec;
	bool is_release = spec->kind == SPEC_RANGE ||
	                  (spec->kind == SPEC_NAME && version_of(spec->text).count);
	bool missing = is_release && !toolkit_find(&found, &call->settings, &project.request);
	if (option(call, "install"))
		return (!missing && spec->kind != SPEC_AUTO) ||
		       install_first(call, spec->text, &project.request, err);
	auto_free char *question = xasprintf("CUDA %s is not installed; install it?", spec->text);
	return !missing || option(call, "force") || !ui_confirm(question) ||
	       install_first(call, spec->text, &project.request, err);
}

bool switch_version(const struct invocation *call, const char *text, struct spec *spec,
                    struct error *err)
{
	if (!spec_parse(text, spec, err) || !install_if_missing(call, spec, err))
		return false;
	if (spec->kind != SPEC_AUTO)
		return true;
	auto_toolkits toolkits = { 0 };
	auto_strlist releases = { 0 };
	toolkits_list(&toolkits, &call->settings);
	array_each (toolkit, &toolkits)
		strlist_take(&releases, version_text(toolkit->version, VERSION_PARTS));
	if (automatic_release(&call->settings, &releases, spec, err))
		return true;
	if (err->kind != ERROR_ABSENT)
		return false;
	error_set(err, "no installed toolkit suits this machine");
	return error_hint(err, "run 'cudaenv install auto'");
}

static bool passes(const struct invocation *call, const struct session *session, struct error *err)
{
	const char *name = session->selection.toolkit.name;
	struct toolkit_use use = session_use(session);
	if (option(call, "no-check"))
		return prepare_unchecked(&use, err);
	auto_verdict verdict = { 0 };
	const char *last =
	        option(call, "require-gpu") ? NULL : verdict_last(call->settings.root, name);
	if (!validate(&verdict, &use, EFFORT_RUN, err))
		return false;
	verdict_say_news(&verdict, name, last);
	if (verdict.kind >= (option(call, "require-gpu") ? VERDICT_RAN : VERDICT_COMPILED) ||
	    option(call, "force"))
		return true;
	error_set(err, "not switching to CUDA %s%s", name,
	          verdict.kind == VERDICT_FAILED ? "" : ", since --require-gpu was given");
	error_hint(err, "nothing has changed; --force switches all the same");
	return error_as(err, ERROR_VALIDATION);
}

/* Whether a shell's or a project's choice keeps the global one from applying here. */
static bool global_is_outranked(void)
{

	auto_project project = { 0 };
	auto_error ignored = { 0 };
	report_listen(NULL);
	bool readable = project_find(&project, NULL, &ignored);
	ui_start();
	return !readable || project.request.version.kind != SPEC_NONE ||
	       !str_empty(getenv(VERSION_VARIABLE));
}

bool switch_allowed(const struct invocation *call, const struct session *session, struct error *err)
{
	if (!session->selection.toolkit.name)
		return true;
	mend_if_moved(&call->settings);
	if (!passes(call, session, err))
		return false;
	if (!str_eq(call->command->name, "global") || !global_is_outranked())
		session_mention_stale_trees(session);
	return true;
}

void switch_warn_if_overridden(const struct settings *settings, enum origin origin)
{
	auto_selection now = { 0 };
	auto_error ignored = { 0 };
	report_listen(NULL);
	selection_make(&now, settings, NULL, &ignored);
	ui_start();
	auto_free char *cause = selection_cause(&now);
	if (now.origin != ORIGIN_ARGUMENT && now.origin < origin)
		report(REPORT_NOTE, "here, %s still decides%s", cause,
		       now.origin == ORIGIN_SHELL ? "; 'cudaenv shell --unset' ends that" : "");
}
