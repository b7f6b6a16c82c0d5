#include "base/path.h"
#include "commands/options.h"
#include "select/root.h"

static bool choose(struct session *session, const struct switching *how, const char *wanted,
                   struct error *err)
{
	const struct settings *settings = session->settings;
	if (!str_eq(wanted, "-")) {
		struct spec spec;
		return switch_version(session->context, how, wanted, &spec, err) &&
		       selection_resolve(&session->selection, settings, ORIGIN_ARGUMENT, &spec,
		                         err);
	}
	auto_free char *path = path_join(settings->root, "previous");
	auto_free char *target = path_read_link(path);
	if (target)
		return global_read(&session->selection.toolkit, settings, "previous", err);
	error_set(err, "the global toolkit has not been switched yet");
	return error_hint(err, "name a version");
}

static enum status run(struct invocation *call, struct error *err)
{
	const char *wanted = argument(call, 0);
	auto_session session = { 0 };
	if (wanted && option(call, "unset"))
		return usage_error(call, err, "--unset takes no version");
	if (!root_check(call->settings.root, err))
		return STATUS_FAILED;
	if (!wanted && !option(call, "unset")) {
		if (call->options.count)
			return usage_error(call, err, "a version is missing");
		if (!global_read(&session.selection.toolkit, &call->settings, "current", err))
			return STATUS_FAILED;
		ui_result("%s", selection_name(&session.selection));
		return STATUS_DONE;
	}
	struct switching how = switch_options(call, ORIGIN_GLOBAL);
	session_begin(&session, &call->context);
	if (!choose(&session, &how, wanted ? wanted : "system", err) ||
	    !switch_allowed(&session, &how, err) ||
	    !global_write(&call->settings, &session.selection.toolkit, err))
		return STATUS_FAILED;
	report(REPORT_INFO, "the global toolkit is now %s", selection_name(&session.selection));
	switch_warn_if_overridden(&call->context, ORIGIN_GLOBAL);
	return STATUS_DONE;
}

const struct command global_command = {
	.name = "global",
	.usage = "[VERSION | - | --unset]",
	.summary = "Switch this user's default",
	.details =
	        "It applies wherever no shell or project chooses another. The kernel is run first. '-' goes back to the choice before. With no version, prints the choice.",
	.options =
	        (const struct command_option[]){
	                { "unset", NULL, "use the system's CUDA again" }, SWITCH_OPTIONS, { 0 } },
	.most = 1,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
