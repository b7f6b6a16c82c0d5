#include "commands/draft.h"
#include "commands/installing.h"
#include "select/root.h"
#include "select/selection.h"

/* Whether nothing names a version: no argument, no project file and, for --with, no toolkit in use.
 */
static bool has_no_version(const struct invocation *call)
{
	auto_selection selection = { 0 };
	auto_error err = { 0 };
	if (call->arguments.count || option(call, "runfile") || option(call, "locked"))
		return false;
	if (!project_find(&selection.project, NULL, &err) ||
	    selection.project.request.version.kind != SPEC_NONE)
		return false;
	project_release(&selection.project);
	return !option(call, "with") || !selection_make(&selection, &call->settings, NULL, &err) ||
	       !selection.toolkit.name;
}

static enum status run(struct invocation *call, struct error *err)
{
	if (option(call, "runfile") && (call->arguments.count > 1 || option(call, "source")))
		return usage_error(call, err, "a runfile is one release, and its own source");
	if (!root_check_for_writing(call->settings.root, err))
		return STATUS_FAILED;
	if (has_no_version(call)) {
		auto_draft draft = { 0 };
		if (!draft_open(&draft, err) || !draft_take_options(&draft, call, err) ||
		    !draft_infer(&draft, call, NULL, err))
			return STATUS_FAILED;
		if (draft.choice.version)
			return draft_settle(&draft, call, err);
	}
	auto_install_args args = { 0 };
	if (!install_args_read(&args, call, option(call, "locked"), err))
		return STATUS_FAILED;
	return install_all(call, &args, NULL, err);
}

const struct command install_command = {
	.name = "install",
	.usage = "[VERSION...]",
	.summary = "Install toolkits, and validate them",
	.details =
	        "With no version, installs what the project's .cudaenv and its lock ask for; with no such file, works out what the project needs, installs that and writes one. 'auto' is the newest release that suits this machine. For a toolkit that is installed already, --profile and --with add to it in place.",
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
