#include "advise/scene.h"

#include "activate/shims.h"
#include "advise/installation.h"
#include "base/path.h"
#include "check/workshop.h"
#include "machine/releases.h"
#include "select/external.h"

bool scene_is_chosen(const struct scene *scene)
{
	return scene->selection.toolkit.name != NULL;
}

bool scene_can_compile(const struct scene *scene)
{
	return scene->toolkit->name && home_has_compiler(scene->toolkit->path);
}

char *scene_objection(const struct scene *scene, const struct compiler *compiler)
{
	if (!compiler->cxx)
		return NULL;
	struct compiler_limits limits =
	        compiler_limits(scene->toolkit->path, scene->toolkit->version);
	auto_free char *why = compiler_objection(&limits, compiler->clang, compiler->version);
	auto_free char *title = compiler_title(compiler);
	return why ? xasprintf("CUDA %s cannot use %s (%s): %s", scene->toolkit->name, title,
	                       compiler->cxx, why)
	           : NULL;
}

static bool take_found(struct scene *scene, const char *dir, const char *cause)
{
	if (str_empty(dir) || (!home_has_compiler(dir) && !home_has_runtime(dir)))
		return false;
	auto_free char *home = path_resolve(dir);
	struct version version = external_version(home);
	if (!version.count)
		return false;
	if (!toolkit_at(&scene->found, scene->settings, home))
		scene->found = (struct toolkit){ .name = external_name(home, version),
			                         .path = str_steal(&home),
			                         .version = version,
			                         .source = "system" };
	scene->cause = xstrdup(cause);
	return true;
}

/* In the order that most build tools look. */
static void find_system_toolkit(struct scene *scene)
{
	auto_error none = { 0 };
	auto_free char *nvcc = scene->nvcc && program_is_shim(scene->nvcc)
	                               ? shims_bypass(&scene->env, "nvcc", NULL, &none)
	                               : xstrdup(scene->nvcc);
	auto_free char *on_path = nvcc ? home_of_program(nvcc) : NULL;
	auto_free char *usual = path_join(scene->settings->system_root, "usr/local/cuda");
	if (!take_found(scene, on_path, "PATH") &&
	    !take_found(scene, env_get(&scene->env, "CUDA_HOME"), "CUDA_HOME") &&
	    !take_found(scene, env_get(&scene->env, "CUDA_PATH"), "CUDA_PATH"))
		take_found(scene, usual, "its usual place");
}

static void find_toolkit(struct scene *scene)
{
	scene->nvcc = program_on_path(&scene->env, "nvcc");
	scene->toolkit = &scene->found;
	if (!selection_make(&scene->selection, scene->settings, NULL, &scene->unmet))
		return;
	if (!scene_is_chosen(scene)) {
		find_system_toolkit(scene);
		scene->in_force = true;
		return;
	}
	scene->toolkit = &scene->selection.toolkit;
	scene->cause = selection_cause(&scene->selection);
	auto_free char *home = scene->nvcc ? home_of_program(scene->nvcc) : NULL;
	scene->in_force = home && path_same(home, scene->toolkit->path);
}

static void judge_release(struct scene *scene)
{
	const struct toolkit *toolkit = scene->toolkit;
	if (!toolkit->name || scene->driver.state != DRIVER_READY)
		return;
	bool may_run = toolkit->composed || !workspace_owns(&scene->workspace, toolkit->path);
	auto_free char *targets = may_run ? toolkit_targets(toolkit, &scene->guarded) : NULL;
	release_findings(toolkit->version, targets, &scene->driver, &scene->shared);
	if (release_outruns_driver(toolkit->version, &scene->driver) &&
	    !findings_get(&scene->shared, "driver-too-old"))
		release_ptx_finding(toolkit->version, &scene->driver, &scene->shared);
}

/* The last -ccbin among the flags, or NULL. */
static char *ccbin_among(const char *flags)
{
	auto_strlist words = { 0 };
	const char *name = NULL;
	strlist_words(&words, flags, " \t=\"");
	for (size_t i = 1; i < words.count; i++)
		if (str_has_word("-ccbin --compiler-bindir", words.items[i - 1]))
			name = words.items[i];
	return xstrdup(name);
}

/* The compiler that a variable hands to nvcc, or NULL. */
static char *named_compiler(struct scene *scene)
{
	static const char *const flags[] = { "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS" };
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		char *name = ccbin_among(env_get(&scene->env, flags[i]));
		if (name) {
			scene->compiler_cause = xstrdup(flags[i]);
			return name;
		}
	}
	const char *name = env_get(&scene->env, "NVCC_CCBIN");
	if (str_empty(name) || !version_at_least(scene->toolkit->version, 12, 5))
		return NULL;
	scene->compiler_cause = xstrdup("NVCC_CCBIN");
	return xstrdup(name);
}

/* False if activation has pointed nvcc at the compiler that cudaenv chose. */
static bool identify_used(struct scene *scene)
{
	auto_free char *named = named_compiler(scene);
	const char *wrappers = env_get(&scene->env, HOST_PATH_VARIABLE);
	if (!named && scene->toolkit->composed && !str_empty(wrappers))
		return false;
	const char *name = str_or(named, "gcc");
	auto_free char *path =
	        strchr(name, '/') ? xstrdup(name) : path_search(env_get(&scene->env, "PATH"), name);
	if (!named)
		scene->compiler_cause = xstrdup("PATH");
	scene->compiler_withheld = path && workspace_owns(&scene->workspace, path);
	if (path && !scene->compiler_withheld)
		compiler_identify(&scene->compiler, path, &scene->guarded);
	return true;
}

static void find_pairing(struct scene *scene)
{
	auto_strlist base = { 0 };
	auto_strlist guarded = { 0 };
	activation_base(&base);
	workspace_guard(&scene->workspace, &base, &guarded);
	struct pairing_query query = { scene->settings, scene->toolkit, &base,
		                       scene->selection.project.gcc };
	if (pairing_recall(&scene->pairing, &query))
		return;
	query.env = &guarded;
	auto_free char *first = path_search(env_get(&base, "PATH"), "g++");
	if (!pairing_get(&scene->pairing, &query, &scene->no_pairing) && !scene->compiler.cxx &&
	    first && workspace_owns(&scene->workspace, first))
		scene->compiler_withheld = true;
}

static void find_compiler(struct scene *scene)
{
	bool left_to_us = scene_can_compile(scene) && (!scene->in_force || !identify_used(scene));
	if (!scene_can_compile(scene)) {
		identify_used(scene);
		return;
	}
	/* Looking at every compiler takes time, so it waits until one is needed. */
	auto_free char *objection = scene_objection(scene, &scene->compiler);
	if (left_to_us || !scene->compiler.cxx || objection)
		find_pairing(scene);
	if (left_to_us)
		compiler_copy(&scene->compiler, &scene->pairing.compiler);
}

void scene_gather_machine(struct scene *scene, const struct settings *settings)
{
	scene->settings = settings;
	env_load(&scene->env);
	workspace_find(&scene->workspace);
	workspace_guard(&scene->workspace, &scene->env, &scene->guarded);
	driver_probe(&scene->driver, &scene->guarded);
	if (!driver_wsl_finding(&scene->driver, &scene->env, settings->system_root, &scene->shared))
		driver_findings(&scene->driver, &scene->env, &scene->shared);
}

void scene_gather(struct scene *scene, const struct settings *settings)
{
	scene_gather_machine(scene, settings);
	rc_lines_read(&scene->rc, &scene->env, settings->system_root);
	find_toolkit(scene);
	judge_release(scene);
	find_compiler(scene);
	python_find(&scene->python, &scene->workspace, settings, &scene->env);
	frameworks_installed(&scene->frameworks, &scene->python);
}

void scene_release(struct scene *scene)
{
	strlist_release(&scene->env);
	strlist_release(&scene->guarded);
	workspace_release(&scene->workspace);
	rc_lines_release(&scene->rc);
	driver_release(&scene->driver);
	findings_release(&scene->shared);
	selection_release(&scene->selection);
	error_release(&scene->unmet);
	free(scene->nvcc);
	toolkit_release(&scene->found);
	free(scene->cause);
	compiler_release(&scene->compiler);
	free(scene->compiler_cause);
	pairing_release(&scene->pairing);
	error_release(&scene->no_pairing);
	python_release(&scene->python);
	frameworks_release(&scene->frameworks);
}
