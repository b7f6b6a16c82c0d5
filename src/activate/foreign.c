#include "activate/foreign.h"

#include "activate/state.h"
#include "base/path.h"

#include <ctype.h>

static bool in_root(const char *entry, const char *root)
{
	const char *rest = path_within(entry, root);
	return rest && (path_within(rest, "versions") || path_within(rest, "current"));
}

static bool in_any_root(const char *entry, const struct settings *settings)
{
	bool found = settings->root && in_root(entry, settings->root);
	strlist_each (root, &settings->shared_roots)
		found = found || in_root(entry, root);
	return found;
}

/* Nothing but CUDA may be lost with it, so /usr and conda environments never count. */
static bool is_dedicated_toolkit(const char *dir)
{
	if (path_has(dir, "conda-meta") || path_has(dir, "bin/sh") || str_eq(dir, "/usr/local"))
		return false;
	auto_strlist runtimes = { 0 };
	if (path_has(dir, "bin/nvcc"))
		return true;
	path_glob(dir, "lib64/libcudart.so*", &runtimes);
	return runtimes.count > 0;
}

/* By the name first, since this runs for each entry of PATH at every start of a shim. */
static bool may_be_toolkit(const char *dir, const char *cuda_home)
{
	const char *name = path_base(dir);
	auto_free char *parent = path_parent(dir);
	return strncasecmp(name, "cuda", 4) == 0 || str_eq(dir, cuda_home) ||
	       (isdigit((unsigned char)*name) && strncasecmp(path_base(parent), "cuda", 4) == 0);
}

static bool is_foreign(const char *entry, const struct settings *settings, const char *cuda_home)
{
	if (in_any_root(entry, settings))
		return true;
	if (*entry != '/' ||
	    (!strcasestr(entry, "cuda") && !(cuda_home && path_within(entry, cuda_home))))
		return false;
	for (auto_free char *dir = xstrdup(entry); !str_eq(dir, "/");
	     str_replace(&dir, path_parent(dir))) {
		const char *rest = path_within(entry, dir);
		/* Only a toolkit's own directories. compat holds a driver, which is not ours to
		 * take. */
		if (may_be_toolkit(dir, cuda_home) &&
		    str_matches("bin bin/ lib* include* targets/* extras/* nvvm/*", rest) &&
		    is_dedicated_toolkit(dir))
			return true;
	}
	return false;
}

static void store_list(struct strlist *env, const char *name, const struct strlist *entries)
{
	auto_free char *joined = entries->count ? strlist_join(entries, ":") : NULL;
	env_set(env, name, joined);
}

static void clean(struct strlist *env, const char *name, const struct settings *settings,
                  const char *active, const char *substitute, struct strlist *set_aside)
{
	auto_strlist entries = { 0 };
	bool changed = false;
	strlist_split(&entries, env_get(env, name), ':');
	for (size_t i = entries.count; i-- > 0;) {
		const char *entry = entries.items[i];
		if (!is_foreign(entry, settings, str_or(env_get(env, "CUDA_HOME"), NULL)))
			continue;
		if (str_eq(name, "PATH") && !in_any_root(entry, settings))
			strlist_add(set_aside, entry);
		auto_free char *ours = substitute && active
		                               ? xasprintf("%s/%s%s", active, substitute,
		                                           strstr(entry, "/stubs") ? "/stubs" : "")
		                               : NULL;
		strlist_remove(&entries, i);
		if (ours && !strlist_has(&entries, ours))
			strlist_insert(&entries, i, ours);
		changed = true;
	}
	if (changed)
		store_list(env, name, &entries);
}

void foreign_remove(struct strlist *env, const struct settings *settings, const char *active,
                    struct strlist *set_aside)
{
	static const struct {
		const char *name, *substitute;
	} paths[] = {
		{ "PATH", NULL },
		{ "LD_LIBRARY_PATH", NULL },
		{ "PKG_CONFIG_PATH", NULL },
		{ "CMAKE_PREFIX_PATH", NULL },
		{ "LIBRARY_PATH", "lib64" },
		{ "CPATH", "include" },
		{ "C_INCLUDE_PATH", "include" },
		{ "CPLUS_INCLUDE_PATH", "include" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		clean(env, paths[i].name, settings, active, paths[i].substitute, set_aside);
}

void foreign_forget_stale(struct strlist *env, const struct settings *settings)
{
	/* Activation puts a toolkit's bin directly in front of the shims, and nobody else does. */
	auto_free char *shims = path_join(settings->root, "shims");
	auto_strlist entries = { 0 };
	strlist_split(&entries, env_get(env, "PATH"), ':');
	size_t count = entries.count;
	const char *home = env_get(env, STATE_VARIABLE) ? env_get(env, "CUDA_HOME") : NULL;
	auto_free char *active = home ? path_join(home, "bin") : NULL;
	for (size_t i = entries.count; i-- > 1;) {
		const char *bin = entries.items[i - 1];
		if (!str_eq(entries.items[i], shims) || str_eq(bin, active) ||
		    !(in_any_root(bin, settings) || path_has(bin, "nvcc.profile")))
			continue;
		strlist_remove(&entries, i--);
		strlist_remove(&entries, i);
	}
	for (size_t i = entries.count; i-- > 0;)
		if (str_ends(entries.items[i], "/cudaenv/" UNMET_DIR "/bin") &&
		    !env_get(env, UNMET_VARIABLE))
			strlist_remove(&entries, i);
	if (entries.count != count)
		store_list(env, "PATH", &entries);
}
