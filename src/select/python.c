#include "select/python.h"

#include "base/environ.h"
#include "base/fs.h"
#include "select/project.h"

bool python_is_environment(const char *dir)
{
	return path_has(dir, "pyvenv.cfg") || path_has(dir, "conda-meta");
}

/* The one in the working directory, else the project's; NULL if neither has it. */
static char *local_environment(const char *name, const char *project_dir)
{
	if (path_is_dir(name))
		return path_resolve(name);
	return project_dir ? path_join(project_dir, name) : NULL;
}

void python_prefixes(const struct settings *settings, const struct strlist *env,
                     const char *project_dir, struct strlist *prefixes)
{
	if (settings->python) {
		if (!path_exists(settings->python) || path_is_dir(settings->python))
			strlist_add(prefixes, settings->python);
		return;
	}
	auto_free char *program = path_search(env_get(env, "PATH"), "python3");
	auto_free char *bin = path_parent(str_or(program, "/"));
	auto_free char *on_path = path_parent(bin);
	auto_free char *here = local_environment(".venv", NULL);
	auto_free char *beside = project_dir ? path_join(project_dir, ".venv") : NULL;
	auto_free char *pixi = local_environment(".pixi/envs/default", project_dir);
	const char *conda = env_get(env, "CONDA_PREFIX");
	/* conda activates its base environment unasked, so a project's own outranks it. */
	const char *const candidates[] = {
		env_get(env, "VIRTUAL_ENV"),
		program && path_has(on_path, "pyvenv.cfg") ? on_path : NULL,
		str_eq(env_get(env, "CONDA_DEFAULT_ENV"), "base") ? NULL : conda,
		here,
		beside,
		pixi,
		conda,
		program && path_has(on_path, "conda-meta") ? on_path : NULL,
	};
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		if (!str_empty(candidates[i]) && path_is_dir(candidates[i]))
			strlist_add_once(prefixes, candidates[i]);
}

void python_site_dirs(const char *prefix, struct strlist *dirs)
{
	/* Resolved, because conda links python3.1 to python3.1x. */
	auto_strlist found = { 0 };
	path_glob(prefix, "lib/python3*/site-packages", &found);
	strlist_each (dir, &found) {
		auto_free char *real = path_resolve(dir);
		strlist_add_once(dirs, real);
	}
}

/* Programs ask for a library by a name such as libcudart.so.12. */
static char *first_shadowed(const char *dir, const char *library_dir, const struct strlist *ours)
{
	strlist_each (name, ours) {
		if (!strstr(name, ".so."))
			continue;
		auto_free char *theirs = path_join(dir, name);
		auto_free char *own = path_join(library_dir, name);
		if (path_exists(theirs) && !path_same(theirs, own))
			return str_steal(&theirs);
	}
	return NULL;
}

void python_library_dirs(const char *prefix, const struct strlist *sites, struct strlist *dirs)
{
	strlist_each (site, sites) {
		path_glob(site, "nvidia/*/lib", dirs);
		path_glob(site, "torch/lib", dirs);
	}
	if (prefix && path_has(prefix, "conda-meta"))
		strlist_addf(dirs, "%s/lib", prefix);
}

char *python_shadowed_library(const char *prefix, const char *library_dir)
{
	auto_strlist sites = { 0 };
	auto_strlist dirs = { 0 };
	python_site_dirs(prefix, &sites);
	python_library_dirs(prefix, &sites, &dirs);

	auto_strlist ours = { 0 };
	if (dirs.count)
		path_list(library_dir, &ours);
	strlist_each (dir, &dirs) {
		char *library = first_shadowed(dir, library_dir, &ours);
		if (library)
			return library;
	}
	return NULL;
}

/* The two names are spelt out, since a pattern would list the whole standard library. */
static void add_sites_below(struct strlist *sites, const char *prefix, const char *python)
{
	auto_free char *pattern = xasprintf("lib*/%s", python);
	auto_strlist libraries = { 0 };
	path_glob(prefix, pattern, &libraries);
	strlist_each (library, &libraries) {
		path_glob(library, "dist-packages", sites);
		path_glob(library, "site-packages", sites);
	}
}

/* The sites of an interpreter that is in no virtual environment: the user's, then its own. */
static void add_interpreter_sites(struct strlist *sites, const char *program,
                                  const char *system_root)
{
	auto_free char *real = path_resolve(program);
	auto_free char *bin = path_parent(real);
	auto_free char *prefix = path_parent(bin);
	const char *name = str_after(path_base(real), "python3.") ? path_base(real) : "python3*";
	auto_free char *user = path_join(str_or(home_directory(), "/"), ".local");
	auto_free char *local = path_join(system_root, "usr/local");
	auto_free char *usr = path_join(system_root, "usr");
	add_sites_below(sites, user, name);
	if (!str_eq(prefix, "/usr")) {
		add_sites_below(sites, prefix, name);
		return;
	}
	add_sites_below(sites, local, name);
	add_sites_below(sites, usr, name);
	path_glob(usr, "lib/python3/dist-packages", sites);
}

/* pyenv's python3 is a script that starts the version which a variable or a file names. Takes
 * `program`. */
static char *past_pyenv(char *program, const struct strlist *env)
{
	auto_free char *shims = path_parent(str_or(program, "/"));
	auto_free char *root = path_parent(shims);
	if (!str_eq(path_base(shims), "shims") || !path_has(root, "versions"))
		return program;
	auto_free char *local = project_search(".python-version", NULL, NULL);
	auto_free char *global = path_join(root, "version");
	auto_free char *text = fs_read_text(str_or(local, global), 4096);
	auto_strlist names = { 0 };
	auto_strlist found = { 0 };
	strlist_words(&names, str_or(env_get(env, "PYENV_VERSION"), text), ": \t\r\n");
	if (!names.count || !str_is_name(names.items[0]))
		return program;
	/* "3.12" stands for the newest 3.12.x. */
	auto_free char *exact = xasprintf("versions/%s/bin/python3", names.items[0]);
	auto_free char *longer = xasprintf("versions/%s.*/bin/python3", names.items[0]);
	path_glob(root, longer, &found);
	path_glob(root, exact, &found);
	if (found.count)
		str_replace(&program, xstrdup(found.items[found.count - 1]));
	return program;
}

void python_find(struct python *python, const char *project_dir, const struct settings *settings,
                 const struct strlist *env)
{
	auto_strlist prefixes = { 0 };
	python_prefixes(settings, env, project_dir, &prefixes);
	auto_free char *program = NULL;
	if (!prefixes.count)
		program =
		        past_pyenv(settings->python ? xstrdup(settings->python)
		                                    : path_search(env_get(env, "PATH"), "python3"),
		                   env);
	python->prefix = prefixes.count ? xstrdup(prefixes.items[0]) : NULL;
	if (python->prefix) {
		auto_free char *path = path_join(python->prefix, "pyvenv.cfg");
		auto_free char *config = fs_read_text(path, 16384);
		auto_free char *own = path_join(python->prefix, "bin/python3");
		python_site_dirs(python->prefix, &python->sites);
		if (config && strstr(config, "include-system-site-packages = true"))
			add_interpreter_sites(&python->sites, own, settings->system_root);
	} else if (program) {
		auto_free char *bin = path_parent(program);
		python->prefix = path_parent(bin);
		if (python_is_environment(python->prefix))
			python_site_dirs(python->prefix, &python->sites);
		else
			add_interpreter_sites(&python->sites, program, settings->system_root);
	}
}

void python_glob(const struct python *python, const char *pattern, struct strlist *paths)
{
	strlist_each (site, &python->sites)
		path_glob(site, pattern, paths);
}

void python_release(struct python *python)
{
	free(python->prefix);
	strlist_release(&python->sites);
	python->prefix = NULL;
}

void python_awaited_libraries(const char *prefix, unsigned cuda_major, struct strlist *paths)
{
	const char *suffix = cuda_major == 11 ? ".0" : "";
	auto_strlist sites = { 0 };
	python_site_dirs(prefix, &sites);
	strlist_each (site, &sites) {
		strlist_addf(paths, "%s/torch/lib", site);
		strlist_addf(paths, "%s/nvidia", site);
		if (!path_has(site, "nvidia"))
			continue;
		strlist_addf(paths, "%s/nvidia/cuda_runtime/lib/libcudart.so.%u%s", site,
		             cuda_major, suffix);
		strlist_addf(paths, "%s/nvidia/cublas/lib/libcublas.so.%u", site, cuda_major);
		strlist_addf(paths, "%s/nvidia/cu%u/lib/libcudart.so.%u", site, cuda_major,
		             cuda_major);
	}
	if (path_has(prefix, "conda-meta"))
		strlist_addf(paths, "%s/lib/libcudart.so.%u%s", prefix, cuda_major, suffix);
}
