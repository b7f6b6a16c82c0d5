#include "build/start.h"

#include "activate/preload.h"
#include "base/environ.h"

#include <errno.h>
#include <unistd.h>

bool start_failed(const struct session *session, const char *program, struct error *err)
{
	bool missing = errno == ENOENT;
	error_errno(err, "cannot run '%s'", program);
	if (missing && session->selection.toolkit.name && part_of_program(program))
		free(toolkit_program(&session->selection.toolkit, program, err));
	else
		error_hint(err, "%s",
		           missing ? "check its spelling, and PATH"
		                   : "check that it is a program that you may run");
	return error_as(err, missing ? ERROR_NO_SUCH_COMMAND : ERROR_CANNOT_RUN);
}

/* cudaenv itself is not redirected, so a command that is a fixed path is started by a program that
 * is. */
void start_words(const struct session *session, char *const *command, struct strlist *argv)
{
	if (env_get(&session->active.env, REDIRECT_VARIABLE) &&
	    str_matches("/usr/local/cuda* /opt/cuda*", *command))
		strlist_add(argv, "/usr/bin/env");
	for (; *command; command++)
		strlist_add(argv, *command);
}

bool start_in_place(const struct session *session, char *const *command, struct error *err)
{
	/* execvp() searches the PATH of `environ`. */
	char **own = environ;
	char *none[] = { NULL };
	auto_strlist argv = { 0 };
	start_words(session, command, &argv);
	environ = session->active.env.items ? session->active.env.items : none;
	if (argv.count)
		execvp(argv.items[0], argv.items);
	environ = own;
	return start_failed(session, *command, err);
}
