#include "project/python.h"

#include "base/environ.h"
#include "base/path.h"

void python_prefixes(const struct strlist *env, const char *project_file, struct strlist *prefixes)
{
	auto_free char *dir = project_file ? path_parent(project_file) : NULL;
	auto_free char *beside = dir ? path_join(dir, ".venv") : NULL;
	const char *const candidates[] = { env_get(env, "VIRTUAL_ENV"),
		                           env_get(env, "CONDA_PREFIX"), beside };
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
