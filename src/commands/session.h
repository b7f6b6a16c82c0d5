/* session.h - the steps that the commands which use or switch a toolkit have in common. */
#pragma once

#include "check/validate.h"
#include "commands/command.h"
#include "select/selection.h"

/* What applies here, and the environment to start from. */
struct session {
	const struct settings *settings; /* borrowed */
	struct selection selection;
	struct strlist base; /* ours, with no toolkit active */
	struct activated active;
	bool building;                /* as in struct activation */
	bool unproven;                /* the active toolkit has no verdict on this host */
	struct strlist arch_warnings; /* those that activating gave about the project's `arch` */
};
#define auto_session CLEANUP(session_release) struct session

/* version may be NULL. The base is set even on an error. */
bool session_open(struct session *session, const struct settings *settings, const char *version,
                  struct error *err);
void session_release(struct session *session);
struct toolkit_use session_use(const struct session *session);

/* For a command that needs a directory: makes `system` mean the toolkit that PATH or CUDA_HOME has.
 */
bool session_need_toolkit(struct session *session, struct error *err);

/* Fills `active`. With `validating`, a toolkit is validated the first time that this host meets
 * it; a failure is reported, and changes nothing. A version that was an argument is put into
 * CUDAENV_VERSION, so that shims and hooks further down agree. */
void session_activate(struct session *session, bool validating);

/* Adds the words that start the command in the active environment. */
void session_command(const struct session *session, char **words, struct strlist *argv);
/* Replaces this process by the command, in the active environment. Returns on failure only. */
enum status session_exec(const struct session *session, char **words, struct error *err);
/* The error for a program that could not be started, by errno. */
enum status session_cannot_run(const struct session *session, const char *program,
                               struct error *err);

/* Warns of the project's build directories that were configured for another toolkit. */
void session_mention_stale_trees(const struct session *session);

/* Says in one line what a verdict is, or at length why it failed. */
void verdict_say(const struct verdict *verdict, const char *toolkit);
/* The same, but that there is no GPU to run on is said only once. `last` is from verdict_last(). */
void verdict_say_news(const struct verdict *verdict, const char *toolkit, const char *last);
/* The failed stage, its cause, the tool's own error and the fix; or the warnings. */
void verdict_say_findings(const struct verdict *verdict, const char *toolkit);

/* Brings the files that name the root up to date, if it has moved. */
void mend_if_moved(const struct settings *settings);
