#include "build/relay.h"

#include "base/fs.h"
#include "base/report.h"
#include "build/descriptors.h"
#include "build/job.h"

#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* A shell at its prompt is no build, so there is nothing to explain. And bash controls its jobs
 * through stderr, which must therefore be the terminal itself. */
static bool is_shell_prompt(char **words)
{
	if (!isatty(STDIN_FILENO) ||
	    !str_has_word("sh bash dash ksh mksh zsh fish csh tcsh", path_base(*words)))
		return false;
	for (words++; *words; words++) {
		if (str_eq(*words, "-i"))
			return true;
		if (**words != '-')
			return false;
	}
	return true;
}

/* The process at the other end of a pipe learns that the command has closed it only if we have
 * closed it too. We keep stderr, for the explanation. */
static void give_up_pipes(void)
{
	struct descriptors all = { 0 };
	descriptors_list(&all);
	array_each (fd, &all) {
		struct stat st;
		if (*fd != STDERR_FILENO && descriptor_is_inherited(*fd) && fstat(*fd, &st) == 0 &&
		    (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode)))
			descriptor_give_up(*fd);
	}
	free(all.items);
}

/* Runs the command to its end. False with errno. */
static bool supervise(struct relayed *result, struct outputs *outputs, char **words,
                      const struct strlist *env, bool may_repeat)
{
	struct job job = { .inputs = &result->inputs, .outputs = outputs };
	job_hold_signals(&job);
	if (may_repeat)
		inputs_mark(&result->inputs);
	bool started = job_start(&job, words, env);
	if (started && !may_repeat)
		give_up_pipes();
	int status = 0;
	started = started && job_wait(&job, &status);
	int why = errno;
	inputs_stop_listening(&result->inputs);
	job_release_signals(&job);

	result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	result->status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
	result->interrupted = job.interrupted;
	errno = why;
	return started;
}

static void collect_output(struct relayed *result, const struct outputs *outputs)
{
	/* A command that is told to end does not wait for a stalled reader, so neither do we. */
	bool has_run_its_course = !result->signal && !result->interrupted;
	int lost = outputs_finish(outputs, has_run_its_course);
	if (lost) {
		report(REPORT_WARNING, "cannot write the command's output: %s", strerror(lost));
		if (!result->status)
			result->status = EXIT_FAILURE;
	}
	if (result->status && has_run_its_course) {
		outputs_linger(outputs);
		outputs_read(outputs, &result->tail);
	}
}

bool relay_run(struct relayed *result, char **words, const struct strlist *env, bool may_repeat)
{
	struct outputs outputs = { 0 };
	fflush(NULL);
	descriptors_reserve_standard();
	if (!is_shell_prompt(words))
		outputs_watch(&outputs);
	bool started = supervise(result, &outputs, words, env, may_repeat);
	int why = errno;
	outputs_close_inlets(&outputs);
	collect_output(result, &outputs);
	if (inputs_are_used_up(&result->inputs))
		result->obstacle = OBSTACLE_INPUT;
	else if (may_repeat && outputs_hold_data(&outputs))
		result->obstacle = OBSTACLE_OUTPUT;
	outputs_release(&outputs);
	errno = why;
	return started;
}

bool relay_prepare_repeat(const struct relayed *result)
{
	switch (result->obstacle) {
	case OBSTACLE_INPUT:
		report(REPORT_NOTE,
		       "run the command again: the cure is applied, but the first try may have used up its input (with '</dev/null', --fix would go on)");
		return false;
	case OBSTACLE_OUTPUT:
		report(REPORT_NOTE,
		       "run the command again: the cure is applied, but stdout already has the first try's output (with '2>&1', --fix would go on)");
		return false;
	case OBSTACLE_NONE:
		break;
	}
	inputs_rewind(&result->inputs);
	return true;
}

void relayed_release(struct relayed *result)
{
	strbuf_release(&result->tail);
	inputs_release(&result->inputs);
}

void die_by_signal(int number)
{
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, number);
	/* The command has left its own core dump, if one was wanted. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	raise(number);
}
