#include "build/job.h"

#include "base/fs.h"
#include "build/descriptors.h"
#include "build/witness.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

static const struct timespec no_wait = { 0 };

void job_hold_signals(struct job *job)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &job->inherited_mask);
	/* If SIGCHLD were ignored, the kernel would discard the command's status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &job->inherited_sigchld);
}

void job_release_signals(const struct job *job)
{
	sigaction(SIGCHLD, &job->inherited_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &job->inherited_mask, NULL);
}

/* Waits for cudaenv's word on `socket`, and answers with errno if the command cannot be run. */
static _Noreturn void become_command(const struct job *job, char **words, const struct strlist *env,
                                     int socket)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	char go;
	if (read(socket, &go, 1) != 1)
		_exit(1);
	outputs_connect(job->outputs);
	job_release_signals(job);
	/* execvp() searches the PATH of `environ`. */
	char *none[] = { NULL };
	environ = env->items ? env->items : none;
	execvp(*words, words);
	int why = errno;
	fs_write_all(socket, &why, sizeof(why));
	_exit(1);
}

bool job_start(struct job *job, char **words, const struct strlist *env)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return false;
	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	job->pid = fork();
	if (job->pid < 0)
		return false;
	if (job->pid == 0) {
		descriptor_close(&ours);
		become_command(job, words, env, theirs);
	}
	descriptor_close(&theirs);
	outputs_close_inlets(job->outputs);

	/* The witness is the younger, so that whatever it sees has also reached the command. And
	 * the command waits for it, so that it misses nothing that the command sends to the group.
	 */
	if (!witness_start(&job->witness)) {
		int why = errno;
		descriptor_close(&ours);
		waitpid(job->pid, NULL, 0);
		errno = why;
		return false;
	}
	send(ours, "", 1, MSG_NOSIGNAL);
	job->start_report = fd_steal(&ours);
	return true;
}

/* Takes this signal if it is pending. */
static bool take_pending(int number)
{
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, number);
	return sigtimedwait(&one, NULL, &no_wait) > 0;
}

static bool was_sent_to_group(const struct job *job, int number)
{
	if (!witness_had(&job->witness, number))
		return false;
	/* `timeout` signals us and then the group. Such a pair is one request. */
	while (number < SIGRTMIN && take_pending(number))
		witness_had(&job->witness, number);
	return true;
}

static void pass_on(const struct job *job, const siginfo_t *info)
{
	int number = info->si_signo;
	if (was_sent_to_group(job, number)) {
		/* A command such as `timeout` makes itself the leader of a group. Had it replaced a
		 * leader, that would have changed nothing, so it still gets our group's signals. */
		if (getpgrp() == getpid() && getpgid(job->pid) == job->pid)
			killpg(job->pid, number);
		return;
	}
	/* The witness only wakes us. And the command's signal to its parent is not for itself. */
	if (info->si_pid != job->witness.pid && info->si_pid != job->pid)
		kill(job->pid, number);
}

static void note_signal(struct job *job, int number)
{
	if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
		job->interrupted = true;
}

static void handle_signal(struct job *job, const siginfo_t *info)
{
	if (info->si_signo == SIGCHLD || inputs_hear(job->inputs, info))
		return;
	note_signal(job, info->si_signo);
	if (info->si_signo == SIGCONT)
		outputs_resume(job->outputs);
	pass_on(job, info);
}

/* Stops by the signal that has stopped the command, so that the shell sees what it would have seen
 * of the command. Returns when we are continued. */
static void stop_like_command(const struct job *job, int number)
{
	outputs_suspend(job->outputs);
	sigset_t pending;
	sigpending(&pending);
	if (sigismember(&pending, SIGCONT))
		return;

	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, number);
	struct sigaction inherited = { 0 };
	witness_watch(&job->witness, job->pid);
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	sigprocmask(SIG_BLOCK, &one, NULL);
	sigaction(number, &inherited, NULL);
}

bool job_wait(struct job *job, int *status)
{
	sigset_t all;
	sigfillset(&all);
	for (;;) {
		siginfo_t info;
		for (int got = sigwaitinfo(&all, &info); got > 0;
		     got = sigtimedwait(&all, &info, &no_wait))
			handle_signal(job, &info);
		if (waitpid(job->pid, status, WNOHANG | WUNTRACED) == 0)
			continue;
		if (!WIFSTOPPED(*status))
			break;
		stop_like_command(job, WSTOPSIG(*status));
	}
	witness_end(&job->witness);

	/* What is still pending was meant for the command, and must not act on cudaenv. */
	inputs_stop_listening(job->inputs);
	siginfo_t info;
	while (sigtimedwait(&all, &info, &no_wait) > 0)
		if (!inputs_hear(job->inputs, &info))
			note_signal(job, info.si_signo);

	auto_close int report = fd_steal(&job->start_report);
	int why = 0;
	if (recv(report, &why, sizeof(why), MSG_DONTWAIT) <= 0)
		return true;
	errno = why;
	return false;
}
