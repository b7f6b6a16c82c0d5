#include "activate/inherited.h"

#include "base/path.h"
#include "select/project.h"
#include "select/targets.h"

static void change(struct strlist *env, const char *name, const char *value, struct strlist *names)
{
	if (str_eq(env_get(env, name), value))
		return;
	env_set(env, name, value);
	strlist_add_once(names, name);
}

static void correct_places(struct strlist *env, const char *variables, const char *right,
                           const char *pattern, struct strlist *names)
{
	auto_strlist list = { 0 };
	strlist_words(&list, variables, " ");
	strlist_each (name, &list) {
		const char *value = env_get(env, name);
		if (value && str_fits(pattern, value) && !strstr(value, " /") &&
		    !path_same(value, right))
			change(env, name, right, names);
	}
}

/* The part of our toolkit that stands for a directory of another; NULL for any other directory. One
 * that has other packages' files too, as conda's include has, cannot be spared. */
static const char *counterpart(const char *dir, const char *home)
{
	if (*dir != '/' || path_within(dir, home) ||
	    !str_matches("*/targets/*-linux/* */cuda/* */cuda-[0-9]* */cudaenv/versions/*", dir))
		return NULL;
	if (path_has(dir, "cuda_runtime.h"))
		return "include";
	if (path_has(dir, "libcudart.so") || path_has(dir, "libcudart_static.a"))
		return "lib64";
	return str_ends(dir, "/stubs") ? "lib64/stubs" : NULL;
}

/* NULL if the word is right. */
static char *corrected_word(const char *word, const char *home)
{
	const char *dir = strchr(word, '/');
	auto_free char *option = dir ? xstrndup(word, (size_t)(dir - word)) : NULL;
	if (!dir || path_within(dir, home))
		return NULL;
	if (str_matches("-DCUDAToolkit_ROOT*= -DCUDA_TOOLKIT_ROOT_DIR*= --cuda-path=", option))
		return xasprintf("%s%s", option, home);
	if (str_fits("-DCMAKE_CUDA_COMPILER[=:]*", option) && str_ends(dir, "/nvcc"))
		return xasprintf("%s%s/bin/nvcc", option, home);
	const char *ours = counterpart(dir, home);
	return ours ? xasprintf("%s%s/%s", option, home, ours) : NULL;
}

static void correct_flags(struct strlist *env, const char *name, const char *home, bool drop_ccbin,
                          struct strlist *names)
{
	auto_strlist words = { 0 };
	bool changed = false;
	strlist_split(&words, env_get(env, name), ' ');
	for (size_t i = words.count; i-- > 0;) {
		bool has_value = str_has_word("-ccbin --compiler-bindir", words.items[i]) &&
		                 i + 1 < words.count;
		char *right = corrected_word(words.items[i], home);
		bool goes = drop_ccbin && (has_value || str_matches("-ccbin=* --compiler-bindir=*",
		                                                    words.items[i]));
		/* A blank cannot be written here, and no directory is better than the wrong one. */
		if (right && strchr(right, ' '))
			str_replace(&right,
			            xasprintf("%.*s/nonexistent", (int)strcspn(words.items[i], "/"),
			                      words.items[i]));
		changed = changed || right || goes;
		if (right)
			str_replace(&words.items[i], right);
		if (goes && has_value)
			strlist_remove(&words, i + 1);
		if (goes)
			strlist_remove(&words, i);
	}
	auto_free char *joined = changed ? strlist_join(&words, " ") : NULL;
	if (changed)
		change(env, name, joined, names);
}

/* Such as "50-real", "8.6+PTX" or "90a". What is no number, such as "all", is always possible. */
static bool is_possible(const char *target, struct version release)
{
	auto_free char *number = xstrndup(target, strcspn(target, "-+"));
	auto_free char *arch = arch_normalize(number);
	struct version sm;
	const char *suffix = arch ? version_scan(arch, &sm) : NULL;
	if (!suffix)
		return true;
	struct target_span span = target_span((int)sm.part[0], *suffix);
	return version_compare(release, span.added) >= 0 &&
	       (!span.dropped.count || version_compare(release, span.dropped) < 0);
}

static void correct_targets(struct strlist *env, const char *name, struct version release,
                            struct strlist *names)
{
	auto_strlist targets = { 0 };
	strlist_words(&targets, env_get(env, name), "; ");
	size_t count = targets.count;
	for (size_t i = count; i-- > 0;)
		if (!is_possible(targets.items[i], release))
			strlist_remove(&targets, i);
	auto_free char *left = targets.count ? strlist_join(&targets, ";") : NULL;
	if (targets.count != count)
		change(env, name, left, names);
}

void inherited_correct(struct strlist *env, const struct toolkit *toolkit, bool other_compiler,
                       struct strlist *names)
{
	auto_free char *nvcc = path_join(toolkit->path, "bin/nvcc");
	auto_strlist flags = { 0 };
	correct_places(env, OTHER_HOME_VARIABLES, toolkit->path, "/*", names);
	correct_places(env, OTHER_NVCC_VARIABLES, nvcc, "/*/bin/nvcc", names);
	strlist_words(&flags, FLAG_VARIABLES, " ");
	strlist_each (name, &flags)
		correct_flags(env, name, toolkit->path, other_compiler && str_after(name, "NVCC_"),
		              names);
	correct_targets(env, "CUDAARCHS", toolkit->version, names);
	correct_targets(env, "TORCH_CUDA_ARCH_LIST", toolkit->version, names);
}
