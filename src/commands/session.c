#include "commands/session.h"

#include "activate/preload.h"
#include "activate/shims.h"
#include "base/fs.h"
#include "base/process.h"
#include "project/buildtrees.h"
#include "select/root.h"

#include <errno.h>
#include <unistd.h>

/* Nothing here is worth failing for: the toolkit itself works from any place. */
void mend_if_moved(const struct settings *settings)
{
	auto_free char *noted = root_noted_location(settings->root);
	if (str_eq(noted, settings->root) || access(settings->root, W_OK) != 0 ||
	    !root_exists(settings->root))
		return;
	auto_free char *program = path_helper("cudaenv-store");
	auto_process run = { .argv = (const char *[]){ program, "mend-root", NULL },
		             .split_output = true };
	bool mended = process_succeeds(&run);
	auto_strlist lines = { 0 };
	strlist_words(&lines, run.output.data, "\n");
	if (mended && lines.count)
		report(REPORT_NOTE, "%s", lines.items[0]);
	if (!mended)
		report(REPORT_WARNING,
		       "the root may have moved, and could not be mended now; run 'cudaenv verify --repair'");
}

bool session_open(struct session *session, const struct settings *settings, const char *version,
                  struct error *err)
{
	session->settings = settings;
	activation_base(&session->base);
	if (!selection_make(&session->selection, settings, version, err))
		return false;
	if (session->selection.toolkit.name)
		mend_if_moved(settings);
	return true;
}

void session_release(struct session *session)
{
	selection_release(&session->selection);
	strlist_release(&session->base);
	activated_release(&session->active);
	strlist_release(&session->arch_warnings);
}

struct toolkit_use session_use(const struct session *session)
{
	return (struct toolkit_use){ session->settings, &session->selection.toolkit,
		                     &session->selection.project, &session->base };
}

bool session_need_toolkit(struct session *session, struct error *err)
{
	struct toolkit *toolkit = &session->selection.toolkit;
	if (toolkit->name)
		return true;
	auto_free char *nvcc = shims_bypass(&session->base, "nvcc", NULL, err);
	if (!nvcc)
		return false;
	auto_free char *real = path_resolve(nvcc);
	auto_free char *bin = path_parent(real);
	auto_free char *dir = path_parent(bin);
	/* That nvcc may be a script that stands for the one in CUDA_HOME. */
	if (!path_has(bin, "nvcc.profile") && !str_empty(env_get(&session->base, "CUDA_HOME")))
		str_replace(&dir, path_resolve(env_get(&session->base, "CUDA_HOME")));
	if (toolkit_at(toolkit, session->settings, dir))
		return true;
	error_set(err,
	          "no toolkit is chosen here, and the system's '%s' is not one that cudaenv knows",
	          nvcc);
	return error_hint(err, "run 'cudaenv adopt' to register it");
}

static void warn_of(const struct findings *findings, const char *toolkit)
{
	array_each (finding, findings) {
		if (finding->severity == SEVERITY_ERROR)
			report(REPORT_WARNING,
			       "CUDA %s failed validation here: %s; see 'cudaenv check %s'",
			       toolkit, finding->message, toolkit);
		else if (finding->severity == SEVERITY_WARNING)
			report(REPORT_WARNING, "%s; %s", finding->message, finding->fix);
	}
}

/* Returns whether there is a verdict. */
static bool find_pairing(struct verdict *verdict, const struct toolkit_use *use, bool validating)
{
	struct pairing_query query = use_pairing_query(use);
	auto_error err = { 0 };
	if (validating && validate(verdict, use, EFFORT_RECALL, &err)) {
		warn_of(&verdict->findings, use->toolkit->name);
		return true;
	}
	bool recalled = !validating && verdict_recall(verdict, use);
	if (validating)
		report(REPORT_WARNING, "%s", err.message);
	else if (recalled)
		verdict_check_arch(verdict, use);
	warn_of(&verdict->findings, use->toolkit->name);
	if (!verdict->pairing.compiler.cxx && !pairing_get(&verdict->pairing, &query, &err) &&
	    !verdict->findings.count)
		report(REPORT_WARNING, "%s; %s", err.message, err.hint);
	return recalled;
}

void session_activate(struct session *session, bool validating)
{
	const struct selection *selection = &session->selection;
	if (selection->toolkit.name) {
		auto_verdict verdict = { 0 };
		struct toolkit_use use = session_use(session);
		session->unproven = !find_pairing(&verdict, &use, validating);
		array_each (finding, &verdict.findings)
			if (str_eq(finding->code, "arch-unsupported"))
				strlist_addf(&session->arch_warnings, "%s; %s", finding->message,
				             finding->fix);
		auto_error broken = { 0 };
		auto_free char *nvcc = toolkit_program(&selection->toolkit, "nvcc", &broken);
		auto_free char *unmet = nvcc ? NULL : error_text(&broken);
		activate(&session->active,
		         &(struct activation){ session->settings, &selection->toolkit,
		                               &selection->project, &verdict.pairing, unmet,
		                               session->building },
		         &session->base);
	} else {
		env_copy(&session->active.env, &session->base);
	}
	if (session->active.shadowed && !session->settings->quiet)
		report(REPORT_NOTE,
		       "LD_LIBRARY_PATH is left alone, so as not to shadow %s ('library_path = on' overrides)",
		       session->active.shadowed);
	auto_free char *corrected = strlist_join(&session->active.corrected, ", ");
	if (*corrected && !session->settings->quiet)
		report(REPORT_NOTE, "setting aside what does not fit CUDA %s in %s",
		       selection->toolkit.name, corrected);
	if (selection->origin == ORIGIN_ARGUMENT) {
		env_set(&session->active.env, VERSION_VARIABLE, selection_name(selection));
		strlist_add(&session->active.names, VERSION_VARIABLE);
	}
}

void verdict_say_findings(const struct verdict *verdict, const char *toolkit)
{
	const struct finding *cause = findings_first(&verdict->findings, SEVERITY_ERROR);
	if (cause) {
		struct finding staged = *cause;
		auto_free char *message = xasprintf("CUDA %s failed at the stage '%s': %s", toolkit,
		                                    verdict->stage, cause->message);
		staged.message = message;
		report_finding(&staged, verdict->evidence);
	}
	array_each (finding, &verdict->findings)
		if (finding != cause && finding->severity != SEVERITY_NOTE)
			report_finding(finding, NULL);
}

void verdict_say(const struct verdict *verdict, const char *toolkit)
{
	const struct finding *why = findings_first(&verdict->findings, SEVERITY_NOTE);
	size_t gpus = verdict->driver.gpus.count;
	if (verdict->kind == VERDICT_RAN && gpus == 1)
		report(REPORT_INFO, "CUDA %s: the kernel ran on the %s", toolkit,
		       verdict->driver.gpus.items[0].name);
	else if (verdict->kind == VERDICT_RAN)
		report(REPORT_INFO, "CUDA %s: the kernel ran on all %zu GPUs", toolkit, gpus);
	else if (verdict->kind == VERDICT_COMPILED)
		report(REPORT_INFO, "CUDA %s: the kernel compiled, but was not run: %s", toolkit,
		       why && str_eq(why->code, "no-gpu") ? "no visible GPU" : "no driver");
	verdict_say_findings(verdict, toolkit);
}

void verdict_say_news(const struct verdict *verdict, const char *toolkit, const char *last)
{
	if (verdict->kind == VERDICT_COMPILED && str_eq(last, verdict_name(VERDICT_COMPILED)))
		verdict_say_findings(verdict, toolkit);
	else
		verdict_say(verdict, toolkit);
}

void session_mention_stale_trees(const struct session *session)
{
	auto_workspace workspace = { 0 };
	auto_findings findings = { 0 };
	workspace_find(&workspace);
	build_trees_judge(&workspace, &session->selection.toolkit, &findings);
	report_findings(&findings);
}

enum status session_cannot_run(const struct session *session, const char *program,
                               struct error *err)
{
	bool missing = errno == ENOENT;
	error_errno(err, "cannot run '%s'", program);
	if (missing && session->selection.toolkit.name && part_of_program(program))
		free(toolkit_program(&session->selection.toolkit, program, err));
	else
		error_hint(err, "%s",
		           missing ? "check its spelling, and PATH"
		                   : "check that it is a program that you may run");
	return missing ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

/* cudaenv itself is not redirected, so a command that is a fixed path is started by a program that
 * is. */
void session_command(const struct session *session, char **words, struct strlist *argv)
{
	if (env_get(&session->active.env, REDIRECT_VARIABLE) &&
	    str_matches("/usr/local/cuda* /opt/cuda*", *words))
		strlist_add(argv, "/usr/bin/env");
	for (; *words; words++)
		strlist_add(argv, *words);
}

enum status session_exec(const struct session *session, char **words, struct error *err)
{
	/* execvp() searches the PATH of `environ`. */
	char **own = environ;
	char *none[] = { NULL };
	auto_strlist argv = { 0 };
	session_command(session, words, &argv);
	environ = session->active.env.items ? session->active.env.items : none;
	if (argv.count)
		execvp(argv.items[0], argv.items);
	environ = own;
	return session_cannot_run(session, *words, err);
}
