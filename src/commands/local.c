#include "base/fs.h"
#include "commands/switching.h"
#include "doctor/bypass.h"
#include "select/project_edit.h"
#include "select/root.h"

/* The project file of this directory, whether or not it exists. */
static char *file_here(struct error *err)
{
	auto_free char *here = getcwd(NULL, 0);
	if (!here) {
		error_errno(err, "cannot tell the working directory");
		error_hint(err, "change to the project's directory");
		return NULL;
	}
	bool plain = !path_has(here, PROJECT_FILE) && path_has(here, PROJECT_FILE_PLAIN);
	return path_join(here, plain ? PROJECT_FILE_PLAIN : PROJECT_FILE);
}

static enum status show(struct error *err)
{
	auto_project project = { 0 };
	if (!project_find(&project, NULL, err))
		return STATUS_FAILED;
	if (project.request.version.kind == SPEC_NONE) {
		error_set(err, "no project file sets a version here");
		error_hint(err, "'cudaenv local VERSION' writes one");
		return STATUS_FAILED;
	}
	ui_result("%s", project.request.version.text);
	return STATUS_DONE;
}

/* Names what would bypass the pin, and gives the compiler to a build that would take another. */
static bool suit_build(const struct session *session, char **text, struct error *err)
{
	const struct selection *selection = &session->selection;
	auto_free char *top = path_parent(selection->project.path);
	auto_free char *said = project_value(*text, export_cc_change.key);
	auto_project_facts facts = { 0 };
	auto_findings findings = { 0 };
	if (selection->toolkit.name && !path_same(top, str_or(home_directory(), "/")))
		project_read(&facts, top, &(struct reading_options){ 0 });
	bypass_by_path(&(struct patient){ selection, &selection->toolkit, true }, &facts,
	               &findings);
	report_findings(&findings);
	if (said || !str_ends(selection->project.path, PROJECT_FILE) ||
	    !build_needs_cc(&selection->toolkit, &selection->project, &facts))
		return true;
	report(REPORT_NOTE, "also setting export_cc, since %s", export_cc_change.reason);
	str_replace(text, project_edit(selection->project.path, *text, &export_cc_change, err));
	return *text != NULL;
}

/* Validates the project as it will be once the text is saved. */
static bool try_out(struct invocation *call, const char *path, char **text, struct error *err)
{
	auto_session session = { .settings = &call->settings };
	struct project *project = &session.selection.project;
	activation_base(&session.base);
	if (!project_parse(project, path, *text, err))
		return false;
	if (selection_resolve(&session.selection, &call->settings, ORIGIN_PROJECT,
	                      &project->request.version, err))
		return switch_allowed(call, &session, err) && suit_build(&session, text, err);
	if (err->kind != ERROR_ABSENT)
		return false;
	/* The message would name a file that does not say so yet. */
	auto_free char *unsaved = xasprintf(" (set by %s)", path);
	str_replace(&err->message, str_substitute(err->message, unsaved, ""));
	if (!option(call, "force"))
		return false;
	report(REPORT_WARNING, "%s; %s", err->message, err->hint);
	error_release(err);
	return true;
}

static enum status run(struct invocation *call, struct error *err)
{
	const char *wanted = argument(call, 0);
	if (wanted && option(call, "unset"))
		return usage_error(call, err, "--unset takes no version");
	if (!wanted && !option(call, "unset"))
		return call->options.count ? usage_error(call, err, "a version is missing")
		                           : show(err);

	struct spec spec;
	auto_free char *path = file_here(err);
	if (!path || !root_check(call->settings.root, err) ||
	    (wanted && !switch_version(call, wanted, &spec, err)))
		return STATUS_FAILED;
	if (!wanted && !path_exists(path)) {
		report(REPORT_INFO, "this directory has no project file");
		return STATUS_DONE;
	}
	auto_free char *old = project_load(path, err);
	auto_free char *text =
	        old ? project_edit(path, old,
	                           &(struct project_change){ "version",
	                                                     .value = wanted ? spec.text : NULL },
	                           err)
	            : NULL;
	if (!text || (wanted && !try_out(call, path, &text, err)) || !project_save(path, text, err))
		return STATUS_FAILED;
	if (wanted)
		report(REPORT_INFO, "%s now asks for %s", path, spec.text);
	else
		report(REPORT_INFO, *text ? "%s no longer sets a version" : "removed %s", path);
	switch_warn_if_overridden(&call->settings, ORIGIN_PROJECT);
	return STATUS_DONE;
}

const struct command local_command = {
	.name = "local",
	.alias = "pin",
	.usage = "[VERSION | --unset]",
	.summary = "Switch this project",
	.details =
	        "Writes the version to .cudaenv in this directory, and keeps that file's other lines. The kernel is run first. With no version, prints the project's. --force also pins a version that is not installed.",
	.options =
	        (const struct command_option[]){
	                { "unset", NULL,
	                  "remove the version, and the file if nothing else is set" },
	                SWITCH_OPTIONS,
	                { 0 } },
	.most = 1,
	.installs_aside = true,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
