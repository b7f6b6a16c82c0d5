#include "activate/dialect.h"
#include "activate/state.h"
#include "base/fs.h"
#include "commands/command.h"
#include "provide/session.h"

static void print_json(const struct strlist *names, const struct strlist *env)
{
	json_t *object = json_object();
	strlist_each (name, names)
		json_object_set_new(object, name, json_text(env_get(env, name)));
	ui_json(object);
}

/* The runner puts each line of GITHUB_PATH in front of PATH, and builds PATH itself. */
static bool feed_github_path(const struct session *session, struct strlist *names,
                             struct error *err)
{
	const char *file = getenv("GITHUB_PATH");
	const char *home = session->selection.toolkit.path;
	if (!file || !*file || !home || strchr(home, '\n') || strchr(session->settings->root, '\n'))
		return true;
	auto_free char *lines = xasprintf("%s/shims\n%s/bin\n", session->settings->root, home);
	auto_close int fd = open(file, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
	strlist_remove(names, (size_t)strlist_find(names, "PATH"));
	return (fd >= 0 && fs_write_all(fd, lines, strlen(lines))) ||
	       error_errno(err, "cannot write GITHUB_PATH, '%s'", file);
}

static enum status run(struct invocation *call, struct error *err)
{
	const char *format = str_or(option(call, "format"), option(call, "json") ? "json" : "sh");
	const struct dialect *dialect = dialect_named(format);
	auto_session session = { 0 };
	if (!session_open(&session, &call->context, argument(call, 0), err))
		return STATUS_FAILED;
	session_activate(&session, false);

	/* All that the toolkit sets, even if it is active already; then what must be taken back. */
	auto_strlist ours = { 0 };
	auto_strlist names = { 0 };
	env_load(&ours);
	strlist_merge(&names, &session.active.names);
	env_differences(&ours, &session.active.env, &names);
	bool github = str_eq(format, "github");
	long state = strlist_find(&names, STATE_VARIABLE);
	if (state >= 0 && !github && (!dialect || !dialect->is_shell))
		strlist_remove(&names, (size_t)state);
	if (github && !feed_github_path(&session, &names, err))
		return STATUS_FAILED;
	if (!dialect) {
		print_json(&names, &session.active.env);
		return STATUS_DONE;
	}
	auto_strbuf text = { 0 };
	dialect_write(dialect, &text, &names, &session.active.env);
	fputs(strbuf_text(&text), stdout);
	return STATUS_DONE;
}

const struct command env_command = {
	.name = "env",
	.usage = "[VERSION] [--format FORMAT]",
	.summary = "Print a toolkit's environment",
	.details =
	        "For eval \"$(cudaenv env 12.4)\", and for tools that read variables from a file. It does not validate. In GitHub Actions, 'cudaenv env --format github >> \"$GITHUB_ENV\"' also adds to GITHUB_PATH.",
	.options =
	        (const struct command_option[]){ { "format",
	                                           "sh|bash|zsh|fish|csh|tcsh|dotenv|github|json",
	                                           "how to spell it; the default is sh" },
	                                         OPTION_JSON,
	                                         { 0 } },
	.most = 1,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
