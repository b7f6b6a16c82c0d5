#include "build/relay.h"
#include "commands/edit.h"
#include "commands/providing.h"
#include "doctor/build_log.h"
#include "doctor/bypass.h"
#include "project/buildtrees.h"
#include "project/workspace.h"

enum {
	MOST_FIXES = 8
};

struct attempt {
	struct session session;
	struct workspace workspace;
	struct patient patient;
	struct relayed result;
	struct findings causes;
};

static void attempt_release(struct attempt *attempt)
{
	session_release(&attempt->session);
	workspace_release(&attempt->workspace);
	relayed_release(&attempt->result);
	findings_release(&attempt->causes);
}

static void activate_for_building(struct attempt *attempt, char **words)
{
	struct session *session = &attempt->session;
	struct selection *selection = &session->selection;
	auto_project_facts facts = { 0 };
	auto_findings warnings = { 0 };
	workspace_find(&attempt->workspace);
	attempt->patient = (struct patient){ selection, &selection->toolkit,
		                             attempt->workspace.project != NULL };
	project_glance(&facts, words);
	if (build_needs_cc(&selection->toolkit, &selection->project, &facts))
		selection->project.export_cc = true;
	session->building = true;
	session_activate(session, true);
	bypass_by_path(&attempt->patient, &facts, &warnings);
	build_trees_judge(&attempt->workspace, &selection->toolkit, &warnings);
	report_findings(&warnings);
}

/* Adds the items of each remedy that is one 'cudaenv add'. No other command is ever run unasked. */
static void list_items(const struct findings *causes, struct strlist *items)
{
	array_each (cause, causes) {
		const struct strlist *command =
		        cause->remedy.count == 1 ? &cause->remedy.items[0] : NULL;
		if (!command || !str_eq(command->items[0], "cudaenv") ||
		    !str_eq(command->items[1], "add"))
			continue;
		for (size_t i = 2; i < command->count; i++)
			strlist_add_once(items, command->items[i]);
	}
}

/* False if that would change nothing, or has failed and said why. */
static bool apply(struct invocation *call, const struct strlist *items, enum obstacle obstacle)
{
	auto_draft draft = { 0 };
	auto_error err = { 0 };
	auto_free char *words = strlist_join(items, " ");
	bool changes = draft_open(&draft, &err) && draft_add_items(&draft, call, items, &err) &&
	               !str_eq(draft.text, draft.saved);
	if (changes)
		report(REPORT_INFO, "adding %s%s", words, obstacle ? "" : ", to try again");
	if (changes && draft_settle(&draft, call, &err) == STATUS_DONE)
		return true;
	if (err.message)
		ui_error(&err);
	return false;
}

/* Sets *again if it has changed something that may help. */
static enum status attempt_once(struct invocation *call, char **words, bool fixing, bool *again,
                                struct error *err)
{
	CLEANUP(attempt_release) struct attempt attempt = { 0 };
	struct relayed *result = &attempt.result;
	enum status status = session_provide(&attempt.session, call, words, err);
	if (status != STATUS_DONE)
		return status;
	activate_for_building(&attempt, words);
	auto_strlist argv = { 0 };
	session_command(&attempt.session, words, &argv);
	if (!relay_run(result, argv.items, &attempt.session.active.env, fixing))
		return session_cannot_run(&attempt.session, *words, err);
	if (result->signal)
		die_by_signal(result->signal);
	if (!result->status || result->interrupted)
		return (enum status)result->status;

	auto_strlist items = { 0 };
	build_log_explain(&(struct failed_build){ &call->settings, &attempt.patient, words },
	                  strbuf_text(&result->tail), result->tail.length, &attempt.causes);
	report_findings(&attempt.causes);
	list_items(&attempt.causes, &items);
	*again = fixing && items.count && apply(call, &items, result->obstacle) &&
	         relay_prepare_repeat(result);
	return (enum status)result->status;
}

static enum status run(struct invocation *call, struct error *err)
{
	char **words = call->rest;
	bool fixing = str_eq(*words, "--fix");
	words += fixing;
	if (str_eq(*words, "--"))
		words++;
	else if (*words && **words == '-')
		return usage_error(call, err, "unknown option '%s'", *words);
	if (!*words)
		return usage_error(call, err, "a command is missing");

	for (int fixes = 0;; fixes++) {
		bool again = false;
		enum status status =
		        attempt_once(call, words, fixing && fixes < MOST_FIXES, &again, err);
		if (!again)
			return status;
	}
}

const struct command run_command = {
	.name = "run",
	.usage = "[--fix] [--] COMMAND...",
	.summary = "Install what this project needs, and run a command",
	.details =
	        "With no .cudaenv, it works out from the project's own files which CUDA that is, and writes one. If the command fails for a reason of CUDA's, the cause and the cure follow its output. The exit status is the command's own.",
	.options =
	        (const struct command_option[]){
	                { "fix", NULL, "apply the cure to .cudaenv, and run the command again" },
	                { 0 } },
	.raw = true,
	.installs_aside = true,
	.run = run,
};
