/* The rules about variables, search paths and the shell's start-up files. */
#include "activate/activate.h"
#include "advise/rules.h"

static const char *const home_variables[] = { "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT",
	                                      "CUDA_ROOT" };

void rule_pin_not_installed(const struct inspection *at)
{
	const struct error *unmet = &at->scene->unmet;
	if (unmet->message && unmet->kind == ERROR_ABSENT)
		fix_from_hint(flag(at, SEVERITY_ERROR, "%s", unmet->message), unmet->hint);
}

void rule_pin_invalid(const struct inspection *at)
{
	const struct error *unmet = &at->scene->unmet;
	if (unmet->message && unmet->kind != ERROR_ABSENT)
		fix_from_hint(flag(at, SEVERITY_ERROR, "%s", unmet->message),
		              str_or(unmet->hint, "correct that line, or remove it"));
}

void rule_runtime_only(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	if (!scene->toolkit->name || scene_can_compile(scene))
		return;
	auto_free char *minor = version_text(scene->toolkit->version, 2);
	struct finding *finding =
	        flag(at, scene_is_chosen(scene) ? SEVERITY_ERROR : SEVERITY_WARNING,
	             "%s, chosen by %s, has no bin/nvcc: it can run programs, but not build them",
	             scene->toolkit->path, scene->cause);
	if (rows_get(&scene->toolkit->record, "profile"))
		finding_fix(finding, "cudaenv verify --repair %s", scene->toolkit->name);
	else
		fix_by_switching(finding, scene, minor);
}

/* Why a directory cannot serve as a toolkit's home, or NULL. */
static const char *home_fault(const char *dir)
{
	if (!path_is_dir(dir))
		return strchr(dir, ':') ? "is a list, where one directory is expected"
		                        : "is not a directory";
	/* Debian's /usr/lib/cuda has only nvvm. */
	if (home_has_compiler(dir) || home_has_runtime(dir) || path_has(dir, "nvvm") ||
	    path_has(dir, "include/cuda_runtime.h"))
		return NULL;
	return path_has(dir, "nvcc") ? "is a toolkit's bin, not the toolkit" : "holds no toolkit";
}

void rule_cuda_home(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	for (size_t i = 0; i < ARRAY_SIZE(home_variables); i++) {
		const char *name = home_variables[i];
		const char *dir = env_get(&scene->env, name);
		const char *fault = str_empty(dir) ? NULL : home_fault(dir);
		if (!fault)
			continue;
		auto_free char *origin = rc_origin(&scene->rc, name, dir);
		fix_variable(flag(at, SEVERITY_ERROR, "%s=%s%s %s", name, dir, origin, fault), name,
		             str_eq(name, "CUDA_ROOT") ? NULL : scene->toolkit->path);
	}
}

/* Flags a place that leads to another release than the toolkit's. The result is NULL if it does
 * not, or if its release cannot be told. */
static struct finding *flag_other(const struct inspection *at, const char *home, bool decisive,
                                  const char *variable, const char *value, const char *what)
{
	const struct scene *scene = at->scene;
	auto_free char *ours = version_text(scene->toolkit->version, 2);
	auto_free char *theirs = home_minor(home);
	if (!*theirs || str_eq(ours, theirs) || path_same(home, scene->toolkit->path))
		return NULL;
	bool major = version_of(theirs).part[0] != scene->toolkit->version.part[0];
	auto_free char *origin = rc_origin(&scene->rc, variable, value);
	return flag(at, decisive && major ? SEVERITY_ERROR : SEVERITY_WARNING,
	            "%s%s gives %s of CUDA %s (%s), but %s gives CUDA %s (%s)", variable, origin,
	            what, theirs, value, scene->cause, ours, scene->toolkit->path);
}

static void compare_variables(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	for (size_t i = 0; i < ARRAY_SIZE(home_variables); i++) {
		const char *name = home_variables[i];
		const char *dir = env_get(&scene->env, name);
		struct finding *finding = str_empty(dir) ? NULL
		                                         : flag_other(at, dir, scene->in_force,
		                                                      name, dir, "the directory");
		if (finding)
			fix_variable(finding, name,
			             str_eq(name, "CUDA_ROOT") ? NULL : scene->toolkit->path);
	}
	const char *nvcc = str_or(env_get(&scene->env, "CUDACXX"), "");
	auto_free char *home = *nvcc == '/' ? home_of_program(nvcc) : NULL;
	auto_free char *own = path_join(scene->toolkit->path, "bin/nvcc");
	struct finding *finding =
	        home ? flag_other(at, home, scene->in_force, "CUDACXX", nvcc, "the nvcc") : NULL;
	if (finding)
		fix_variable(finding, "CUDACXX", own);
}

/* One finding is enough, since one change to PATH cures both. */
static void compare_programs(const struct inspection *at)
{
	static const char *const tools[] = { "nvcc", "ptxas" };
	const struct scene *scene = at->scene;
	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		auto_free char *program = program_on_path(&scene->env, tools[i]);
		if (!program || program_is_shim(program))
			continue;
		auto_free char *home = home_of_program(program);
		auto_free char *dir = path_parent(program);
		auto_free char *what = xasprintf("the %s", tools[i]);
		auto_free char *quoted = str_shell_quote(scene->toolkit->path);
		bool active = !str_empty(env_get(&scene->env, ACTIVE_VARIABLE));
		struct finding *finding = flag_other(at, home, active && i == 0, "PATH", dir, what);
		if (finding) {
			finding_fix(finding, "export PATH=%s/bin:\"$PATH\"", quoted);
			return;
		}
	}
}

/* Another major version behind the toolkit's own does no harm: its libraries have other names. */
static void compare_libraries(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	auto_strlist dirs = { 0 };
	strlist_words(&dirs, env_get(&scene->env, "LD_LIBRARY_PATH"), ":");
	auto_free char *pattern = xasprintf("libcudart.so.%u*", scene->toolkit->version.part[0]);
	const char *suspect = NULL;
	strlist_each (dir, &dirs) {
		auto_strlist same_major = { 0 };
		auto_free char *home = home_of_library_dir(dir);
		path_glob(dir, pattern, &same_major);
		if (same_major.count || (home && !suspect))
			suspect = dir;
		if (same_major.count)
			break;
	}
	auto_free char *home = suspect ? home_of_library_dir(suspect) : NULL;
	struct finding *finding =
	        home ? flag_other(at, home, false, "LD_LIBRARY_PATH", suspect, "the libraries")
	             : NULL;
	if (finding)
		str_replace(&finding->fix, library_path_without(&scene->env, suspect));
}

/* Whether the hook, an environment file or the user has put the chosen toolkit into this shell. */
static bool is_applied(const struct scene *scene)
{
	return scene->in_force ||
	       str_eq(env_get(&scene->env, ACTIVE_VARIABLE), scene->toolkit->name);
}

void rule_mixed_toolkits(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	/* Before the hook has run, all that differs is that one fault. */
	if (!scene->toolkit->name ||
	    (!is_applied(scene) && !(scene->nvcc && program_is_shim(scene->nvcc))))
		return;
	compare_variables(at);
	compare_programs(at);
	compare_libraries(at);
}

/* Whether a value in an rc file stands for another toolkit than the chosen one. */
static bool leads_elsewhere(const struct scene *scene, const char *variable, const char *value)
{
	auto_free char *nvcc = path_join(value, "nvcc");
	auto_free char *home = NULL;
	if (str_eq(variable, "PATH") && path_is_program(nvcc) && !program_is_shim(nvcc))
		home = home_of_program(nvcc);
	else if (str_eq(variable, "LD_LIBRARY_PATH"))
		home = home_of_library_dir(value);
	else if (str_eq(variable, "CUDACXX") && !program_is_shim(value))
		home = home_of_program(value);
	else if (str_has_word("CUDA_HOME CUDA_PATH CUDAToolkit_ROOT", variable))
		home = xstrdup(value);
	return *value == '/' && home && !path_has(home, "bin/sh") &&
	       !path_same(home, scene->toolkit->path);
}

static bool is_in_effect(const struct scene *scene, const char *variable, const char *value)
{
	auto_strlist entries = { 0 };
	auto_free char *bin = path_parent(str_or(scene->nvcc, "?/"));
	strlist_words(&entries, env_get(&scene->env, variable), ":");
	return str_eq(variable, "PATH") ? path_same(bin, value) : strlist_has(&entries, value);
}

static bool overrides(const struct scene *scene, const struct rc_line *line)
{
	strlist_each (value, &line->values) {
		if (str_eq(line->variable, VERSION_VARIABLE)) {
			const struct spec *pin = &scene->selection.project.request.version;
			return pin->kind == SPEC_RANGE &&
			       is_in_effect(scene, line->variable, value) &&
			       !spec_matches(pin, scene->toolkit->version);
		}
		if (leads_elsewhere(scene, line->variable, value) &&
		    (line->after_hook || is_in_effect(scene, line->variable, value)))
			return true;
	}
	return false;
}

void rule_rc_override(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	array_each (line, &scene->rc) {
		/* The system's files come before the hook, and are not the user's to change. */
		if (!scene_is_chosen(scene) || !line->variable || strstr(line->file, "/etc/") ||
		    !overrides(scene, line))
			continue;
		auto_free char *file = str_shell_quote(line->file);
		const char *loser = str_eq(line->variable, VERSION_VARIABLE)
		                            ? scene->selection.project.path
		                            : scene->cause;
		/* ':' stays behind, since the line may be all that an 'if' holds. */
		finding_fix(flag(at, SEVERITY_WARNING,
		                 "%s:%zu%s overrides the toolkit that %s chooses: %s", line->file,
		                 line->number, line->after_hook ? ", after the hook," : "", loser,
		                 line->text),
		            "sed -i --follow-symlinks '%zus/^/: # /' %s", line->number, file);
	}
}

static void fix_hook(struct finding *finding, const struct scene *scene)
{
	const char *shell = path_base(str_or(env_get(&scene->env, "SHELL"), "bash"));
	shell = str_has_word("bash zsh fish", shell) ? shell : "bash";
	if (str_eq(shell, "fish"))
		finding_fix(finding, "cudaenv init fish --install; cudaenv init fish | source");
	else
		finding_fix(finding, "cudaenv init %s --install && eval \"$(cudaenv init %s)\"",
		            shell, shell);
}

void rule_hook_missing(const struct inspection *at)
{
	const struct scene *scene = at->scene;
	if (!scene_is_chosen(scene) || is_applied(scene))
		return;
	bool shim = scene->nvcc && program_is_shim(scene->nvcc);
	auto_strbuf text = { 0 };
	strbuf_printf(&text, "%s chooses CUDA %s, but no hook has applied it: ", scene->cause,
	              scene->toolkit->name);
	if (shim)
		strbuf_puts(&text, "nvcc follows through its shim, and CUDA_HOME does not");
	else
		strbuf_printf(&text, "nvcc is %s", str_or(scene->nvcc, "not on PATH"));
	array_each (line, &scene->rc)
		if (!line->variable)
			strbuf_printf(&text, "; this shell has not run %s:%zu", line->file,
			              line->number);
	fix_hook(flag(at, shim ? SEVERITY_NOTE : SEVERITY_WARNING, "%s", strbuf_text(&text)),
	         scene);
}
