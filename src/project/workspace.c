#include "project/workspace.h"

#include "base/environ.h"
#include "base/fs.h"
#include "project/python.h"
#include "select/project.h"

static bool has_any(const char *dir, const char *names)
{
	auto_strlist list = { 0 };
	strlist_words(&list, names, " ");
	strlist_each (name, &list)
		if (path_has(dir, name))
			return true;
	return false;
}

static char *nearest_with(const char *start, const char *names)
{
	auto_free char *home = path_resolve(str_or(home_directory(), "/"));
	auto_free char *dir = xstrdup(start);
	for (; !path_within(home, dir); str_replace(&dir, path_parent(dir)))
		if (has_any(dir, names))
			return str_steal(&dir);
	return NULL;
}

void workspace_find(struct workspace *workspace)
{
	/* The surer signs first: subdirectories have build files too. */
	static const char *const signs[] = {
		PROJECT_FILE " " PROJECT_FILE_PLAIN " .git .hg pyproject.toml .venv",
		"requirements.txt setup.py CMakeLists.txt meson.build Makefile",
	};
	workspace->here = getcwd(NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(signs) && workspace->here && !workspace->project; i++)
		workspace->project = nearest_with(workspace->here, signs[i]);
}

void workspace_release(struct workspace *workspace)
{
	free(workspace->here);
	free(workspace->project);
	*workspace = (struct workspace){ 0 };
}

void workspace_dirs(const struct workspace *workspace, struct strlist *dirs)
{
	if (workspace->here)
		strlist_add_once(dirs, workspace->here);
	if (workspace->project)
		strlist_add_once(dirs, workspace->project);
}

bool workspace_owns(const struct workspace *workspace, const char *path)
{
	if (*path != '/' || !workspace->project)
		return *path != '/';
	auto_free char *real = path_resolve(path);
	return path_within(path, workspace->project) || path_within(real, workspace->project);
}

static void drop_owned(const struct workspace *workspace, struct strlist *env, const char *name)
{
	auto_strlist entries = { 0 };
	auto_strlist kept = { 0 };
	strlist_words(&entries, env_get(env, name), ":");
	strlist_each (entry, &entries)
		if (!workspace_owns(workspace, entry))
			strlist_add(&kept, entry);
	auto_free char *joined = kept.count ? strlist_join(&kept, ":") : NULL;
	env_set(env, name, joined);
}

void workspace_guard(const struct workspace *workspace, const struct strlist *env,
                     struct strlist *guarded)
{
	static const char *const compilers[] = { "NVCC_CCBIN", "CUDAHOSTCXX" };
	env_copy(guarded, env);
	drop_owned(workspace, guarded, "PATH");
	drop_owned(&(struct workspace){ 0 }, guarded, "LD_LIBRARY_PATH");
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++)
		if (strchr(str_or(env_get(env, compilers[i]), ""), '/'))
			drop_owned(workspace, guarded, compilers[i]);
	/* The driver and ccache would each start a cache in the home directory. */
	env_set(guarded, "CUDA_CACHE_DISABLE", "1");
	env_set(guarded, "CCACHE_DISABLE", "1");
}

/* The sites of an interpreter that is in no virtual environment: the user's, then its own. */
static void add_interpreter_sites(struct strlist *sites, const char *program,
                                  const char *system_root)
{
	auto_free char *real = path_resolve(program);
	auto_free char *bin = path_parent(real);
	auto_free char *prefix = path_parent(bin);
	const char *name = str_after(path_base(real), "python3.") ? path_base(real) : "python3*";
	auto_free char *pattern = xasprintf("lib*/%s/*-packages", name);
	auto_free char *user = path_join(str_or(home_directory(), "/"), ".local");
	auto_free char *local = path_join(system_root, "usr/local");
	auto_free char *usr = path_join(system_root, "usr");
	path_glob(user, pattern, sites);
	if (!str_eq(prefix, "/usr")) {
		path_glob(prefix, pattern, sites);
		return;
	}
	path_glob(local, pattern, sites);
	path_glob(usr, pattern, sites);
	path_glob(usr, "lib/python3/dist-packages", sites);
}

static char *environment_prefix(const struct workspace *workspace, const struct strlist *env,
                                const char *program)
{
	auto_free char *bin = path_parent(str_or(program, "/"));
	auto_free char *on_path = path_parent(bin);
	auto_free char *beside = workspace->project ? path_join(workspace->project, ".venv") : NULL;
	const char *conda = env_get(env, "CONDA_PREFIX");
	/* conda activates its base environment unasked, so a project's own outranks it. */
	const char *const candidates[] = {
		env_get(env, "VIRTUAL_ENV"),
		path_has(on_path, "pyvenv.cfg") ? on_path : NULL,
		str_eq(env_get(env, "CONDA_DEFAULT_ENV"), "base") ? NULL : conda,
		beside,
		conda,
		path_has(on_path, "conda-meta") ? on_path : NULL,
	};
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		if (!str_empty(candidates[i]) && path_is_dir(candidates[i]))
			return xstrdup(candidates[i]);
	return NULL;
}

void python_find(struct python *python, const struct workspace *workspace,
                 const struct settings *settings, const struct strlist *env)
{
	auto_free char *program = path_search(env_get(env, "PATH"), "python3");
	python->prefix = environment_prefix(workspace, env, program);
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
