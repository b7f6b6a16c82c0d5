#include "provide/session.h"

#include "activate/shims.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/report.h"
#include "project/buildtrees.h"
#include "select/hosts.h"
#include "select/python_command.h"
#include "select/root.h"
#include "select/targets.h"

#include <stdarg.h>
#include <unistd.h>

/* Nothing here is worth failing for: the toolkit itself works from any place. */
void mend_if_moved(const struct settings *settings)
{
	auto_free char *noted = root_noted_location(settings->root);
	if (str_eq(noted, settings->root) || access(settings->root, W_OK) != 0 ||
	    !root_exists(settings->root))
		return;
	auto_free char *program = path_self();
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

void session_begin(struct session *session, struct context *context)
{
	session->context = context;
	session->settings = context->settings;
	env_copy(&session->base, context_base(context));
}

bool session_open(struct session *session, struct context *context, const char *version,
                  struct error *err)
{
	session_begin(session, context);
	if (!context_select(context, &session->selection, version, err))
		return false;
	if (session->selection.toolkit.name)
		mend_if_moved(context->settings);
	return true;
}

void session_release(struct session *session)
{
	selection_release(&session->selection);
	strlist_release(&session->base);
	activated_release(&session->active);
	compiler_release(&session->compiler);
	driver_release(&session->driver);
	policy_release(&session->policy);
	strlist_release(&session->defaults);
	free(session->unsaved_pin);
	*session = (struct session){ 0 };
}

struct toolkit_use session_use(const struct session *session)
{
	return (struct toolkit_use){ session->settings, &session->selection.toolkit,
		                     &session->selection.project, .base = &session->base };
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

static void warn_of(const struct session *session, const struct findings *findings)
{
	const struct toolkit *toolkit = &session->selection.toolkit;
	array_each (finding, findings) {
		if (finding->severity == SEVERITY_ERROR)
			report(REPORT_WARNING,
			       "CUDA %s failed validation here: %s; see 'cudaenv check %s'",
			       toolkit->title, finding->message, toolkit->name);
		else if (session->arch_warnings && str_eq(finding->code, "arch-unsupported"))
			strlist_addf(session->arch_warnings, "%s; %s", finding->message,
			             finding->fix);
		else if (finding->severity == SEVERITY_WARNING)
			report(REPORT_WARNING, "%s; %s", finding->message, finding->fix);
	}
}

/* Returns whether there is a verdict. */
static bool find_pairing(const struct session *session, struct verdict *verdict, bool validating)
{
	struct toolkit_use use = session_use(session);
	struct pairing_query query = use_pairing_query(&use);
	auto_error err = { 0 };
	if (validating && validate(verdict, &use, EFFORT_RECALL, &err)) {
		warn_of(session, &verdict->findings);
		return true;
	}
	bool recalled = !validating && verdict_recall(verdict, &use);
	if (validating)
		report(REPORT_WARNING, "%s", err.message);
	else if (recalled)
		verdict_check_arch(verdict, &use);
	warn_of(session, &verdict->findings);
	if (!verdict->pairing.compiler.cxx && !pairing_get(&verdict->pairing, &query, &err) &&
	    !verdict->findings.count)
		report(REPORT_WARNING, "%s; %s", err.message, err.hint);
	return recalled;
}

static void make_policy(struct session *session, const struct verdict *verdict)
{
	const struct selection *selection = &session->selection;
	bool needs_gpus = session->building || selection->project.follows_torch ||
	                  project_retargets(&selection->project);
	compiler_copy(&session->compiler, &verdict->pairing.compiler);
	driver_copy_gpus(&session->driver, session->unproven && needs_gpus
	                                           ? context_driver(session->context)
	                                           : &verdict->driver);
	if (needs_gpus)
		policy_make(&session->policy, &selection->project, &selection->toolkit,
		            verdict->targets, &session->driver, session->compiler.cxx);
}

/* NULL unless the toolkit lacks the stand-in, and its calls are to be mended or recorded. */
static char *provide_front(const struct session *session)
{
	const struct toolkit *toolkit = &session->selection.toolkit;
	bool retargets = policy_retargets(&session->policy);
	if (toolkit_has_stand_in(toolkit) || !(retargets || session->building))
		return NULL;
	auto_error err = { 0 }; /* Without 'retarget', the build only goes unrecorded. */
	char *front = front_make(session->settings->root, toolkit, &err);
	if (!front && retargets)
		report(REPORT_WARNING, "'retarget' has no effect on CUDA %s: %s", toolkit->title,
		       err.message);
	return front;
}

static char *provide_link_stubs(const struct session *session)
{
	const struct toolkit *toolkit = &session->selection.toolkit;
	if (!session->building || !session->selection.project.search_path ||
	    context_driver(session->context)->state != DRIVER_ABSENT)
		return NULL;
	auto_error err = { 0 };
	auto_free char *host = host_dir(session->settings->root, toolkit->name);
	auto_free char *dir = path_join(host, "link-stubs");
	auto_free char *link = path_join(dir, "libcuda.so.1");
	auto_free char *stub = path_join(toolkit->path, "lib64/stubs/libcuda.so");
	if (fs_mkdirs(dir, &err) && fs_symlink(stub, link, &err))
		return str_steal(&dir);
	report(REPORT_NOTE, "a library that needs libcuda.so.1 will not link: %s", err.message);
	return NULL;
}

void session_remark(const struct session *session, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	if (session->remarks)
		strlist_add(&session->remarks->pending, text);
	else if (!session->settings->quiet)
		report(REPORT_NOTE, "%s", text);
}

/* A pin that follows PyTorch holds nothing about one machine, so each activation decides that. */
static void suit_torch(struct session *session, const struct pairing *pairing)
{
	const struct selection *selection = &session->selection;
	char *const *command = session->context->command;
	const char *arch = arch_without_gpu(selection->toolkit.version);
	if (pairing->compiler.cxx && !pairing->is_default) {
		env_set(&session->defaults, "CC", pairing->compiler.cc);
		env_set(&session->defaults, "CXX", pairing->compiler.cxx);
	}
	if (session->driver.gpus.count || selection->project.arch.count ||
	    env_get(&session->base, "TORCH_CUDA_ARCH_LIST"))
		return;
	env_set(&session->defaults, "TORCH_CUDA_ARCH_LIST", arch);
	if (!command || command_is_python(command))
		session_remark(
		        session,
		        "no GPU is visible, so extensions are built for %s; TORCH_CUDA_ARCH_LIST names others",
		        arch);
}

void session_activate(struct session *session, bool validating)
{
	const struct selection *selection = &session->selection;
	if (selection->toolkit.name) {
		auto_verdict verdict = { 0 };
		session->unproven = !find_pairing(session, &verdict, validating);
		make_policy(session, &verdict);
		if (selection->project.follows_torch && !session->building)
			suit_torch(session, &verdict.pairing);
		auto_error broken = { 0 };
		auto_free char *nvcc = toolkit_program(&selection->toolkit, "nvcc", &broken);
		auto_free char *unmet = nvcc ? NULL : error_text(&broken);
		auto_free char *front = nvcc ? provide_front(session) : NULL;
		auto_free char *link_stubs = provide_link_stubs(session);
		activate(&session->active,
		         &(struct activation){ session->settings, &selection->toolkit,
		                               &selection->project, &verdict.pairing, unmet,
		                               session->building, session->context->command,
		                               &session->policy, front, link_stubs,
		                               &session->defaults },
		         &session->base);
	} else {
		env_copy(&session->active.env, &session->base);
	}
	if (session->active.shadowed && !selection->project.follows_torch)
		session_remark(
		        session,
		        "LD_LIBRARY_PATH is left alone, so as not to shadow %s ('library_path = on' overrides)",
		        session->active.shadowed);
	auto_free char *corrected = strlist_join(&session->active.corrected, ", ");
	if (*corrected)
		session_remark(session, "setting aside what does not fit CUDA %s in %s",
		               selection->toolkit.title, corrected);
	if (selection->origin == ORIGIN_ARGUMENT) {
		env_set(&session->active.env, VERSION_VARIABLE, selection_name(selection));
		strlist_add(&session->active.names, VERSION_VARIABLE);
	}
}

void session_activate_quietly(struct session *session)
{
	const struct listener *listener = report_listen(NULL);
	session_activate(session, false);
	report_listen(listener);
}

void session_mention_stale_trees(const struct session *session)
{
	auto_findings findings = { 0 };
	build_trees_judge(context_workspace(session->context), &session->selection.toolkit,
	                  &findings);
	report_findings(&findings);
}
