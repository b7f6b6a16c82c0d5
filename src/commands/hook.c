/* What the shell hooks run when something has changed: hook SHELL VOICE SAID. It prints the shell
 * code that brings the environment up to date, and the files to watch until the next time. */
#include "activate/dialect.h"
#include "activate/foreign.h"
#include "activate/state.h"
#include "commands/session.h"

/* Notes and warnings are held back, and said only if they differ from those of the last time:
 * moving about inside a project must not repeat them. */
static struct rows held;

static void hold(enum report_level level, const char *text)
{
	if (level == REPORT_INFO)
		ui_message(level, text);
	else
		table_row(&held, level == REPORT_NOTE ? "note" : "warning", text);
}

static char *say_held(const struct error *problem, const char *said, bool silent)
{
	auto_strbuf all = { 0 };
	array_each (row, &held)
		strbuf_puts(&all, row_field(row, 1));
	strbuf_puts(&all, str_or(problem->message, ""));
	char *fingerprint = str_fingerprint(strbuf_text(&all));
	if (!silent && !str_eq(fingerprint, said)) {
		array_each (row, &held)
			ui_message(str_eq(row->items[0], "note") ? REPORT_NOTE : REPORT_WARNING,
			           row_field(row, 1));
		if (problem->message)
			ui_error(problem);
	}
	rows_release(&held);
	return fingerprint;
}

static void follow(struct session *session, struct settings *settings, struct error *problem)
{
	if (!settings_load(settings, NULL, problem)) {
		activation_base(&session->active.env);
		strlist_merge(&session->selection.watched, &settings->files);
		return;
	}
	bool chosen = session_open(session, settings, NULL, problem);
	strlist_release(&session->base);
	env_load(&session->base);
	foreign_forget_stale(&session->base, settings);
	state_undo(&session->base);
	if (chosen) {
		session_activate(session, true);
		return;
	}
	/* The shims then repeat the error, where the system's nvcc would build in silence. */
	activate(&session->active,
	         &(struct activation){ settings, &(struct toolkit){ 0 }, NULL, NULL },
	         &session->base);
}

static void announce(const struct session *session)
{
	const char *now = env_get(&session->active.env, ACTIVE_VARIABLE);
	if (!str_eq(now, str_or(getenv(ACTIVE_VARIABLE), NULL)))
		report(REPORT_INFO, "using %s%s", now ? "CUDA " : "",
		       str_or(now, "the system's CUDA, if any"));
}

static void print_code(const char *shell, const struct session *session, const char *said)
{
	const struct dialect *dialect = dialect_named(shell);
	auto_strlist ours = { 0 };
	auto_strlist names = { 0 };
	auto_strbuf code = { 0 };
	env_load(&ours);
	env_differences(&ours, &session->active.env, &names);
	dialect_write(dialect, &code, &names, &session->active.env);

	bool fish = str_eq(shell, "fish");
	strbuf_printf(&code,
	              fish ? "set -g _cudaenv_said %s\nset -g _cudaenv_watch"
	                   : "_cudaenv_said=%s\n_cudaenv_watch=(",
	              said);
	strlist_each (path, &session->selection.watched) {
		auto_free char *quoted = dialect->quote(path);
		strbuf_printf(&code, " %s", quoted);
	}
	printf("%s%s\n", strbuf_text(&code), fish ? "" : " )");
}

static enum status run(struct invocation *call, struct error *err)
{
	static const struct listener holder = { hold, NULL };
	const char *shell = argument(call, 0);
	bool silent = str_eq(argument(call, 1), "silent");
	if (!str_has_word("bash zsh fish", shell))
		return usage_error(call, err, "there is no hook for '%s'", shell);

	auto_session session = { 0 };
	auto_error problem = { 0 };
	report_listen(silent ? NULL : &holder);
	follow(&session, &call->settings, &problem);
	ui_start();
	if (str_eq(argument(call, 1), "announce") && !call->settings.quiet && !problem.message)
		announce(&session);
	auto_free char *said = say_held(&problem, argument(call, 2), silent);
	print_code(shell, &session, said);
	return STATUS_DONE;
}

const struct command hook_command = {
	.name = "hook",
	.usage = "SHELL announce|warn|silent [SAID]",
	.fewest = 2,
	.most = 3,
	.no_settings = true,
	.run = run,
};
