#include "project/workspace.h"

#include "base/environ.h"
#include "base/fs.h"
#include "project/file_kinds.h"
#include "select/project.h"

static char *nearest_with(const char *names)
{
	auto_free char *home = path_resolve(str_or(home_directory(), "/"));
	auto_free char *found = project_search(names, home, NULL);
	return found ? path_parent(found) : NULL;
}

/* Signs that are too weak to be looked for further up. */
static bool is_bare_project(const char *dir)
{
	static const char *const patterns[] = { "*.cu",
		                                "src/*.cu",
		                                "environment.y*ml",
		                                "pixi.toml",
		                                "requirements/*.txt",
		                                "Dockerfile*",
		                                "docker/Dockerfile*" };
	auto_free char *home = path_resolve(str_or(home_directory(), "/"));
	auto_strlist found = { 0 };
	struct stat st;
	if (path_within(home, dir) || str_eq(dir, "/") || stat(dir, &st) != 0 ||
	    st.st_mode & S_ISVTX)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(patterns) && !found.count; i++)
		path_glob(dir, patterns[i], &found);
	return found.count > 0;
}

void workspace_find(struct workspace *workspace)
{
	/* The surer signs first: subdirectories have build files too. */
	static const char *const signs[] = {
		PROJECT_FILE " " PROJECT_FILE_PLAIN,
		".git .hg pyproject.toml .venv",
		BUILD_MARKS "requirements.txt",
	};
	workspace->here = getcwd(NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(signs) && workspace->here && !workspace->project; i++)
		workspace->project = nearest_with(signs[i]);
	if (workspace->here && !workspace->project && is_bare_project(workspace->here))
		workspace->project = xstrdup(workspace->here);
}

void workspace_release(struct workspace *workspace)
{
	free(workspace->here);
	free(workspace->project);
	*workspace = (struct workspace){ 0 };
}

bool is_checkout(const char *dir)
{
	return path_has(dir, ".git") || path_has(dir, ".hg");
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
	static const char *const compilers[] = { "NVCC_CCBIN", "CUDAHOSTCXX", "CC", "CXX" };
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
