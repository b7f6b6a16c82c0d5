#include "provide/providing.h"

#include "base/report.h"
#include "install/renewing.h"
#include "provide/infer.h"

bool provide_inferred(struct transaction *transaction, struct context *context, struct error *err)
{
	auto_error why_not = { 0 };
	if (inferred_pin_may_be_saved(context, &why_not))
		return transaction_run_aloud(transaction, context, err);
	report(REPORT_NOTE, "%s", why_not.message);
	transaction->only_install = true;
	return transaction_run(transaction, context, err);
}

static bool reopen(struct session *session, struct context *context, struct error *err)
{
	session_release(session);
	*session = (struct session){ 0 };
	return session_open(session, context, NULL, err);
}

static bool open_unsaved(struct session *session, const struct draft *draft, struct error *err)
{
	struct selection *selection = &session->selection;
	selection_release(selection);
	return project_parse(&selection->project, draft->path, draft->text, err) &&
	       selection_resolve(selection, session->settings, ORIGIN_PROJECT,
	                         &selection->project.request.version, err);
}

bool session_provide_unsaved(struct session *session, struct context *context,
                             struct transaction *transaction, struct error *err)
{
	session_begin(session, context);
	transaction->only_install = true;
	return transaction_run(transaction, context, err) &&
	       open_unsaved(session, &transaction->draft, err);
}

/* Leaves the session as it is in a project that does not use CUDA. */
static bool infer(struct session *session, enum proof proof, bool *inferred, struct error *err)
{
	struct context *context = session->context;
	auto_transaction transaction = { .options.proof = proof };
	struct draft *draft = &transaction.draft;
	if (!draft_open(draft, context, err) || !draft_infer(draft, context, SOURCE_NONE, err))
		return false;
	*inferred = draft->inferred;
	if (!*inferred)
		return true;
	if (provide_inferred(&transaction, context, err))
		return transaction.only_install ? open_unsaved(session, draft, err)
		                                : reopen(session, context, err);
	if (!transaction.installed)
		return false;
	/* A checkout that cannot be written to still builds. */
	report(REPORT_WARNING, "%s; going on without it", err->message);
	error_release(err);
	return open_unsaved(session, draft, err);
}

static bool install_selected(struct session *session, enum proof proof, struct error *err)
{
	struct context *context = session->context;
	const struct selection *selection = &session->selection;
	auto_order order = { 0 };
	project_copy(&order.project, context_try_pin(context));
	bool pinned = selection->origin == ORIGIN_PROJECT &&
	              order.project.request.version.kind != SPEC_NONE;
	if (pinned && !lockfile_open(&order.lock, &order.project, err))
		return false;
	if (!pinned)
		order.project.request.version = selection->request.version;
	return order_own_project(&order, err) &&
	       install_all(context, &order, &(struct install_options){ .proof = proof }, NULL,
	                   err) &&
	       reopen(session, context, err);
}

static bool lacks_compiler(const struct session *session)
{
	struct toolkit_use use = session_use(session);
	struct pairing_query query = use_pairing_query(&use);
	auto_pairing pairing = { 0 };
	auto_error why = { 0 }; /* Installing says it again, if it cannot cure it. */
	return session->selection.toolkit.root && session->selection.origin == ORIGIN_PROJECT &&
	       !pairing_get(&pairing, &query, &why);
}

static bool provide(struct session *session, struct context *context, enum proof proof,
                    struct error *err)
{
	const struct selection *selection = &session->selection;
	auto_error unmet = { 0 };
	bool opened = session_open(session, context, NULL, &unmet);
	bool is_chosen = selection->origin == ORIGIN_SHELL ||
	                 selection->project.request.version.kind != SPEC_NONE;
	bool can_be_met = opened || unmet.kind == ERROR_ABSENT;
	if (can_be_met && !is_chosen) {
		bool inferred = false;
		if (!infer(session, proof, &inferred, err))
			return false;
		if (inferred)
			return true;
	}
	if (opened && !lacks_compiler(session))
		return true;
	if (can_be_met && selection->request.version.kind != SPEC_NONE)
		return install_selected(session, proof, err);
	error_move(err, &unmet);
	return false;
}

bool session_provide(struct session *session, struct context *context, enum proof proof,
                     struct error *err)
{
	if (!provide(session, context, proof, err))
		return false;
	if (session->selection.toolkit.name &&
	    toolkit_try_renew(&session->selection.toolkit, context->settings)) {
		struct toolkit *toolkit = &session->selection.toolkit;
		auto_free char *name = xstrdup(toolkit->name);
		toolkit_open(toolkit, context->settings->root, name);
	}
	lend_wheels(context, &session->selection.project, &session->selection.toolkit);
	return true;
}
