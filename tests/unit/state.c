#include "unit.h"

#include "activate/activate.h"
#include "activate/state.h"

static const struct settings settings = { .root = "/r", .library_path = TRISTATE_AUTO };

static void enter(struct strlist *env, unsigned which)
{
	static const struct toolkit toolkits[] = {
		{ .name = "11.8.0",
		  .path = "/r/versions/11.8.0",
		  .version = { { 11, 8 }, 2 },
		  .composed = true },
		{ .name = "old", .path = "/opt/a b,c;d%41", .version = { { 12, 1 }, 2 } },
		{ .name = "13.0.2",
		  .path = "/r/versions/13.0.2",
		  .version = { { 13, 0 }, 2 },
		  .composed = true },
		{ 0 },
	};
	auto_project project = { .export_cc = which & 4,
		                 .redirect = which & 8,
		                 .run_path = which & 16 };
	strlist_words(&project.arch, which & 8 ? "80 90" : "", " ");
	struct pairing pairing = { { "/x/g++", "/x/gcc", false, { { 11 }, 1 } },
		                   which & 16,
		                   .set_cmake = which & 32,
		                   .wrappers = "/w" };
	auto_activated active = { 0 };
	state_undo(env);
	activate(&active,
	         &(struct activation){ &settings, &toolkits[which % 4], &project,
	                               .pairing = &pairing },
	         env);
	strlist_release(env);
	env_copy(env, &active.env);
}

static char *sorted(struct strlist *env)
{
	strlist_sort(env);
	return strlist_join(env, "\n");
}

static void any_sequence_is_undone(void)
{
	static const char *const names[] = {
		"PATH",        "LD_LIBRARY_PATH", "PKG_CONFIG_PATH",    "LIBRARY_PATH", "CUDA_HOME",
		"CUDAHOSTCXX", "NVCC_CCBIN",      "NVCC_PREPEND_FLAGS", "CC",           "CUDAARCHS"
	};
	static const char *const values[] = {
		NULL,          "", "/a", "/a::/b:/a:", "/r/shims:/a", "/r/versions/13.0.2/bin:/b",
		"-,=;%\n'\"$x"
	};
	for (int round = 0; round < 2000; round++) {
		auto_strlist env = { 0 };
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			env_set(&env, names[i], values[random_below(ARRAY_SIZE(values))]);
		auto_free char *before = sorted(&env);
		for (unsigned switches = 1 + random_below(5); switches > 0; switches--)
			enter(&env, random_below(64));
		CU_ASSERT_PTR_NOT_NULL(env_get(&env, STATE_VARIABLE));
		state_undo(&env);
		SAME_FREE(sorted(&env), before);
	}
}

static void wrap(struct strlist *env, const char *name, const char *before, const char *after)
{
	auto_free char *value = xasprintf("%s%s%s", before, env_get(env, name), after);
	env_set(env, name, value);
}

static void users_changes_survive(void)
{
	auto_strlist env = { 0 };
	env_set(&env, "PATH", "/a:/r/versions/9/bin:/b");
	enter(&env, 1);
	SAME(env_get(&env, "PATH"), "/opt/a b,c;d%41/bin:/r/shims:/a:/b");
	wrap(&env, "PATH", "/first:", ":/last");
	wrap(&env, "LD_LIBRARY_PATH", "/mine:", "");
	wrap(&env, "NVCC_PREPEND_FLAGS", "", " -DX");
	env_set(&env, "CUDA_HOME", "/mine");
	state_undo(&env);
	SAME_FREE(
	        sorted(&env),
	        "CUDA_HOME=/mine\nLD_LIBRARY_PATH=/mine\nNVCC_PREPEND_FLAGS= -DX\nPATH=/first:/a:/r/versions/9/bin:/b:/last");
}

static void first_releases_state(void)
{
	auto_strlist env = { 0 };
	env_set(&env, "PATH", "/mine:/r/versions/12.4.1/bin:/r/shims:/a:/b");
	env_set(&env, "LD_LIBRARY_PATH", "/r/versions/12.4.1/lib64");
	env_set(&env, "CUDA_HOME", "/r/versions/12.4.1");
	env_set(&env, STATE_VARIABLE,
	        "PATH,=/a:/usr/local/cuda/bin:/b,=/r/versions/12.4.1/bin:/r/shims:/a:/b;"
	        "LD_LIBRARY_PATH,-,=/r/versions/12.4.1/lib64;CUDA_HOME,=/my%20cuda,=/r/versions/12.4.1;");
	state_undo(&env);
	SAME_FREE(sorted(&env), "CUDA_HOME=/my cuda\nPATH=/mine:/a:/usr/local/cuda/bin:/b");
}

static void foreign_records(void)
{
	auto_strlist env = { 0 };
	env_set(&env, STATE_VARIABLE, "LD_PRELOAD,=/evil,-;x;y,=1,-;,,;PATH");
	state_undo(&env);
	SAME_FREE(sorted(&env), "");
}

static void empty_saved_flags(void)
{
	auto_strlist env = { 0 };
	env_set(&env, "NVCC_PREPEND_FLAGS", "-DX");
	env_set(&env, STATE_VARIABLE, "NVCC_PREPEND_FLAGS,-,=;");
	state_undo(&env);
	SAME_FREE(sorted(&env), "NVCC_PREPEND_FLAGS=-DX");
}

CU_TestInfo state_tests[] = {
	{ "any sequence of switches is undone exactly", any_sequence_is_undone },
	{ "the user's changes in between survive", users_changes_survive },
	{ "a state that the first release saved is undone", first_releases_state },
	{ "saved state can set no other variable", foreign_records },
	{ "saved flags that are empty take nothing away", empty_saved_flags },
	CU_TEST_INFO_NULL,
};
