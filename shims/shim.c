/* The shim: ROOT/shims/TOOL runs TOOL from the toolkit that applies here, in that toolkit's whole
 * environment. It serves where no hook runs. It never validates, writes nothing, and prints
 * nothing unless it fails. */
#include "activate/activate.h"
#include "activate/shims.h"
#include "base/path.h"
#include "check/verdict.h"
#include "select/selection.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

static int fail(const struct error *err, int status)
{
	auto_free char *text = error_text(err);
	fprintf(stderr, "%s\n", text);
	return status;
}

/* nvcc finds its toolkit through argv[0], so that is the real path. */
static int become(char *program, char **argv, const struct strlist *env)
{
	auto_error err = { 0 };
	argv[0] = program;
	execve(program, argv, env->items);
	error_errno(&err, "cannot run '%s'", program);
	error_hint(&err, "run 'cudaenv check' to see what is wrong with the toolkit");
	return fail(&err, err.code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static int run_system(const char *tool, char **argv, struct strlist *env)
{
	auto_error err = { 0 };
	auto_strlist passed = { 0 };
	strlist_words(&passed, env_get(env, SHIM_PASSED_VARIABLE), ":");
	auto_free char *program = shims_bypass(env, tool, &passed, &err);
	if (!program)
		return fail(&err, STATUS_NOT_FOUND);
	strlist_add(&passed, program);
	auto_free char *joined = strlist_join(&passed, ":");
	env_set(env, SHIM_PASSED_VARIABLE, joined);
	return become(program, argv, env);
}

/* A shim does not ask the driver, so the GPUs are those that validation saw. */
static void recall_policy(struct policy *policy, const struct settings *settings,
                          const struct selection *selection, const struct pairing *pairing,
                          const struct strlist *base)
{
	const struct toolkit *toolkit = &selection->toolkit;
	auto_verdict verdict = { 0 };
	if (!verdict_recall(&verdict, &(struct toolkit_use){ settings, toolkit, &selection->project,
	                                                     .base = base }))
		verdict_last_driver(&verdict.driver, settings->root, toolkit->name);
	policy_make(policy, &selection->project, toolkit, verdict.targets, &verdict.driver,
	            pairing->compiler.cxx);
}

static int lack_front(const struct toolkit *toolkit)
{
	auto_error err = { 0 };
	error_set(&err, "this project says 'retarget', and CUDA %s is not set up for that yet",
	          toolkit->title);
	error_hint(&err, "run 'cudaenv run true' here once");
	return fail(&err, STATUS_CANNOT_RUN);
}

static int run_toolkit(const struct settings *settings, const struct selection *selection,
                       const char *tool, char **argv, const struct strlist *base)
{
	auto_error err = { 0 };
	auto_free char *program = toolkit_program(&selection->toolkit, tool, &err);
	if (!program)
		return fail(&err, STATUS_NOT_FOUND);

	/* With no compiler, nvcc explains itself; but it must not use another than was asked for.
	 */
	auto_pairing pairing = { 0 };
	struct pairing_query query = { settings, &selection->toolkit, base, &selection->project };
	if (!str_eq(tool, "nvcc"))
		pairing_recall(&pairing, &query);
	else if (!pairing_get(&pairing, &query, &err) && pairing_requested_gcc(&query))
		return fail(&err, STATUS_CANNOT_RUN);

	const struct toolkit *toolkit = &selection->toolkit;
	bool retargets = project_retargets(&selection->project);
	auto_free char *front = retargets && !toolkit_has_stand_in(toolkit)
	                                ? front_find(settings->root, toolkit)
	                                : NULL;
	auto_policy policy = { 0 };
	if (retargets)
		recall_policy(&policy, settings, selection, &pairing, base);
	if (front)
		str_replace(&program, xasprintf("%s/bin/%s", front, tool));
	else if (retargets && !toolkit_has_stand_in(toolkit) && str_eq(tool, "nvcc"))
		return lack_front(toolkit);

	auto_activated active = { 0 };
	activate(&active,
	         &(struct activation){ settings, &selection->toolkit, &selection->project,
	                               .pairing = &pairing, .policy = &policy, .front = front },
	         base);
	return become(program, argv, &active.env);
}

/* The active toolkit's bin comes before the shims on PATH. So if it has been uninstalled, a build
 * that is under way arrives here, and must not go on with another. */
static bool check_active_remains(struct error *err)
{
	const char *name = getenv(ACTIVE_VARIABLE);
	const char *home = getenv("CUDA_HOME");
	if (str_empty(name) || str_empty(home) || path_exists(home))
		return true;
	error_set(err, "CUDA %s was active here, and has been removed since", name);
	return error_hint(err, "install it again, or start the build afresh with another toolkit");
}

int main(int argc, char **argv)
{
	auto_free char *self = path_self();
	auto_free char *dir = path_parent(self);
	auto_free char *root = path_parent(dir);
	auto_settings settings = { 0 };
	auto_selection selection = { 0 };
	auto_strlist base = { 0 };
	auto_error err = { 0 };
	if (argc < 1 || !str_eq(path_base(dir), "shims")) {
		error_set(&err, "'%s' works only from the shims directory of a root", self);
		error_hint(&err, "put that directory on PATH, or make a symbolic link to the shim");
		return fail(&err, STATUS_CANNOT_RUN);
	}
	if (!check_active_remains(&err))
		return fail(&err, STATUS_NOT_FOUND);
	if (!settings_load(&settings, root, &err))
		return fail(&err, STATUS_CANNOT_RUN);
	auto_found_project found = { 0 };
	project_find(&found, &settings);
	if (!selection_make(&selection, &settings, &found, NULL, &err))
		return fail(&err, err.kind == ERROR_ABSENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);

	activation_base(&base);
	if (!selection.toolkit.name)
		return run_system(path_base(self), argv, &base);
	return run_toolkit(&settings, &selection, path_base(self), argv, &base);
}
