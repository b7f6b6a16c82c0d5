#include "commands/providing.h"

#include "commands/draft.h"
#include "commands/installing.h"

static bool reopen(struct session *session, const struct settings *settings, struct error *err)
{
	session_release(session);
	*session = (struct session){ 0 };
	return session_open(session, settings, NULL, err);
}

/* A checkout that cannot be written to still builds. */
static bool open_unsaved(struct session *session, const struct draft *draft, struct error *err)
{
	struct selection *selection = &session->selection;
	report(REPORT_WARNING, "%s; going on without it", err->message);
	error_release(err);
	selection_release(selection);
	return project_parse(&selection->project, draft->path, draft->text, err) &&
	       selection_resolve(selection, session->settings, ORIGIN_PROJECT,
	                         &selection->project.request.version, err);
}

/* Leaves the session as it is in a project that does not use CUDA. */
static enum status infer(struct session *session, struct invocation *call, char *const *command,
                         bool *inferred, struct error *err)
{
	auto_draft draft = { 0 };
	if (!draft_open(&draft, err) || !draft_infer(&draft, call, command, err))
		return STATUS_FAILED;
	*inferred = draft.choice.version != NULL;
	if (!*inferred)
		return STATUS_DONE;
	enum status status = draft_settle(&draft, call, err);
	if (status != STATUS_DONE)
		return draft.installed ? status_of(open_unsaved(session, &draft, err)) : status;
	return status_of(reopen(session, &call->settings, err));
}

static enum status install_selected(struct session *session, struct invocation *call,
                                    struct error *err)
{
	const struct selection *selection = &session->selection;
	auto_install_args args = { 0 };
	if (selection->project.path && !project_find(&args.project, NULL, err))
		return STATUS_FAILED;
	bool pinned = selection->origin == ORIGIN_PROJECT &&
	              args.project.request.version.kind != SPEC_NONE;
	if (pinned && !lockfile_open(&args.lock, &args.project, err))
		return STATUS_FAILED;
	if (!pinned)
		args.project.request.version = selection->request.version;
	if (!install_args_take_project(&args, err))
		return STATUS_FAILED;
	enum status status = install_all(call, &args, NULL, err);
	return status == STATUS_DONE ? status_of(reopen(session, &call->settings, err)) : status;
}

static bool lacks_compiler(const struct session *session)
{
	struct toolkit_use use = session_use(session);
	struct pairing_query query = use_pairing_query(&use);
	auto_pairing pairing = { 0 };
	auto_error why = { 0 };
	return session->selection.toolkit.root && session->selection.origin == ORIGIN_PROJECT &&
	       !pairing_get(&pairing, &query, &why);
}

static enum status provide(struct session *session, struct invocation *call, char *const *command,
                           struct error *err)
{
	const struct selection *selection = &session->selection;
	auto_error unmet = { 0 };
	bool opened = session_open(session, &call->settings, NULL, &unmet);
	bool is_chosen = selection->origin == ORIGIN_SHELL ||
	                 selection->project.request.version.kind != SPEC_NONE;
	bool can_be_met = opened || unmet.kind == ERROR_ABSENT;
	if (can_be_met && !is_chosen) {
		bool inferred = false;
		enum status status = infer(session, call, command, &inferred, err);
		if (inferred || status != STATUS_DONE)
			return status;
	}
	if (opened && !lacks_compiler(session))
		return STATUS_DONE;
	if (can_be_met && selection->request.version.kind != SPEC_NONE)
		return install_selected(session, call, err);
	error_move(err, &unmet);
	return STATUS_FAILED;
}

enum status session_provide(struct session *session, struct invocation *call, char *const *command,
                            struct error *err)
{
	enum status status = provide(session, call, command, err);
	if (status == STATUS_DONE)
		lend_wheels(&call->settings, &session->selection.project,
		            &session->selection.toolkit);
	return status;
}
