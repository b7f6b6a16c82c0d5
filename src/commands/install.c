#include "commands/install_report.h"
#include "commands/options.h"
#include "provide/infer.h"
#include "provide/providing.h"
#include "select/root.h"

/* Whether nothing names a version: no argument, no project file and, for --with, no toolkit in use.
 */
static bool has_no_version(struct invocation *call)
{
	struct context *context = &call->context;
	auto_selection selection = { 0 };
	auto_error unreadable = { 0 }; /* Ordering what the pin asks for says so. */
	if (call->arguments.count || option(call, "runfile") || option(call, "locked"))
		return false;
	const struct project *pin = context_pin(context, &unreadable);
	if (!pin || pin->request.version.kind != SPEC_NONE)
		return false;
	return !option(call, "with") || !context_try_select(context, &selection) ||
	       !selection.toolkit.name;
}

static bool install(struct invocation *call, struct install_options options, struct error *err)
{
	struct context *context = &call->context;
	auto_transaction first = { .options = options, .source = source_option(call) };
	auto_order order = { 0 };
	if (!addition_options(&first.extra, call, err))
		return false;
	if (has_no_version(call) && !(draft_open(&first.draft, context, err) &&
	                              draft_take_request(&first.draft, &first.extra, err) &&
	                              draft_infer(&first.draft, context, first.source, err)))
		return false;
	if (first.draft.inferred)
		return provide_inferred(&first, context, err);
	return order_of_call(&order, call, &first.extra, err) &&
	       install_all(context, &order, &options, NULL, err);
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_install_report out = { 0 };
	if (option(call, "runfile") && (call->arguments.count > 1 || option(call, "source")))
		return usage_error(call, err, "a runfile is one release, and its own source");
	bool done = root_check_for_writing(call->settings.root, err) &&
	            install(call, install_report_open(&out, call), err);
	if (option(call, "json") && !err->message)
		ui_json(json_incref(out.results));
	return status_of(done);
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
