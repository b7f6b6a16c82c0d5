#include "build/attempt.h"

#include "base/report.h"
#include "build/relay.h"
#include "build/staleness.h"
#include "build/start.h"
#include "doctor/build_log.h"
#include "doctor/bypass.h"
#include "project/buildtrees.h"
#include "provide/items.h"
#include "provide/providing.h"

enum {
	MOST_FIXES = 8
};

struct attempt {
	struct context *context;
	struct session session;
	struct setup setup;
	struct last_build way;
	struct relayed result;
	struct findings causes;
};

static void attempt_release(struct attempt *attempt)
{
	session_release(&attempt->session);
	last_build_release(&attempt->way);
	relayed_release(&attempt->result);
	findings_release(&attempt->causes);
}

static void activate_for_building(struct attempt *attempt)
{
	struct context *context = attempt->context;
	struct session *session = &attempt->session;
	struct selection *selection = &session->selection;
	const struct workspace *workspace = context_workspace(context);
	const struct project_facts *facts = context_glance(context);
	auto_findings warnings = { 0 };
	attempt->setup =
	        (struct setup){ selection, &selection->toolkit, workspace->project != NULL };
	if (build_needs_cc(context, &selection->toolkit, &selection->project, facts))
		selection->project.export_cc = true;
	session->building = true;
	session_activate(session, true);
	bypass_by_path(&attempt->setup, facts, &warnings);
	build_trees_judge(workspace, &selection->toolkit, &warnings);
	report_findings(&warnings);
	note_what_builds(&attempt->way, session, findings_get(&warnings, "stale-build-tree"));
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

/* Sets *again if it has changed something that may help, and the command can be repeated. */
static bool apply_cures(struct attempt *attempt, bool *again, struct error *err)
{
	struct context *context = attempt->context;
	auto_transaction transaction = { .options.proof = PROOF_OF_COMPILING };
	struct draft *draft = &transaction.draft;
	auto_strlist items = { 0 };
	list_items(&attempt->causes, &items);
	if (!items.count)
		return true;
	if (!draft_open(draft, context, err) || !draft_add_items(draft, context, &items, err))
		return false;
	if (!draft_is_changed(draft))
		return true;
	auto_free char *words = strlist_join(&items, " ");
	report(REPORT_INFO, "adding %s%s", words, attempt->result.obstacle ? "" : ", to try again");
	if (!transaction_run_aloud(&transaction, context, err))
		return false;
	*again = relay_prepare_repeat(&attempt->result);
	return true;
}

static bool attempt_once(struct context *context, bool fixing, struct ending *ending, bool *again,
                         struct error *err)
{
	CLEANUP(attempt_release) struct attempt attempt = { .context = context };
	struct relayed *result = &attempt.result;
	auto_strlist argv = { 0 };
	*ending = (struct ending){ 0 };
	if (!session_provide(&attempt.session, context, PROOF_OF_COMPILING, err))
		return false;
	activate_for_building(&attempt);
	start_words(&attempt.session, context->command, &argv);
	if (!relay_run(result, argv.items, &attempt.session.active.env, fixing))
		return start_failed(&attempt.session, *context->command, err);
	*ending = (struct ending){ true, result->status, result->signal };
	if (result->signal || !result->status || result->interrupted)
		return true;

	build_log_explain(&(struct failed_build){ context, &attempt.setup },
	                  strbuf_text(&result->tail), result->tail.length, &attempt.causes);
	report_findings(&attempt.causes);
	return !fixing || apply_cures(&attempt, again, err);
}

bool build_run(struct context *context, bool fixing, struct ending *ending, struct error *err)
{
	for (int fixes = 0;; fixes++) {
		bool again = false;
		if (!attempt_once(context, fixing && fixes < MOST_FIXES, ending, &again, err))
			return false;
		if (!again)
			return true;
	}
}
