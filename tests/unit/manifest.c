/* Against NVIDIA's real manifests, where TEST_MANIFESTS has them. */
#include "unit.h"

#include "source/manifest.h"

static const char *const platforms[] = { "linux-x86_64", "linux-sbsa" };

static bool find_manifests(const char *product, struct strlist *paths)
{
	auto_free char *pattern = path_join(product, "redistrib_*.json");
	path_glob(str_or(getenv("TEST_MANIFESTS"), "/nowhere"), pattern, paths);
	if (!paths->count)
		skip_test("NVIDIA's manifests are not here");
	return paths->count;
}

static struct version label_of(const char *path)
{
	return version_of(path_base(path) + strlen("redistrib_"));
}

static void check_profile(const char *path, const json_t *manifest, const char *platform,
                          enum profile profile)
{
	auto_error err = { 0 };
	auto_components found = { 0 };
	struct version release = label_of(path);
	manifest_toolkit(manifest, platform, release, &(struct request){ .profile = profile },
	                 &found, &err);
	SAME(err.message, NULL);

	auto_strlist needed = { 0 };
	strlist_words(&needed,
	              version_at_least(release, 13, 3) ? "cuda_nvcc cuda_cudart cccl"
	                                               : "cuda_nvcc cuda_cudart cuda_cccl",
	              " ");
	strlist_words(&needed,
	              version_at_least(release, 13, 0) ? "cuda_crt libnvvm cuda_culibos" : "", " ");
	if (profile == PROFILE_MINIMAL)
		CU_ASSERT_EQUAL(found.count, needed.count);
	if (profile >= PROFILE_DEFAULT)
		strlist_words(
		        &needed,
		        "libcublas libcusparse libcusolver libcufft libcurand cuda_nvrtc cuda_nvtx cuda_cuobjdump",
		        " ");
	if (profile >= PROFILE_DEFAULT && version_at_least(release, 12, 0))
		strlist_add(&needed, "libnvjitlink");
	if (profile == PROFILE_FULL)
		strlist_words(
		        &needed,
		        "cuda_gdb cuda_cupti libnpp nsight_compute nsight_systems cuda_sanitizer_api",
		        " ");
	strlist_each (name, &needed)
		SAME(components_find(&found, name) ? NULL : name, NULL);

	array_each (component, &found) {
		SAME(str_matches(
		             "nvidia_* fabricmanager imex libnvidia_nscq libnvsdm nvlsm mft* collectx* driver_* cuda_compat*",
		             component->name)
		             ? component->name
		             : NULL,
		     NULL);
		HAS(component->location, platform);
		CU_ASSERT(component->size > 0);
		CU_ASSERT(profile == PROFILE_FULL || !str_after(component->name, "nsight"));
	}
}

static void every_toolkit(void)
{
	auto_strlist paths = { 0 };
	find_manifests("cuda", &paths);
	strlist_each (path, &paths) {
		json_auto_t *manifest = json_load_file(path, 0, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(platforms); i++)
			for (enum profile profile = PROFILE_MINIMAL; profile <= PROFILE_FULL;
			     profile++)
				check_profile(path, manifest, platforms[i], profile);
	}
}

/* Stated apart from the code under test: from NVIDIA's support tables, not from the manifests. */
static bool has_build(const char *library, struct version version, unsigned cuda)
{
	static const char *const table[][3] = {
		{ "cudnn", "<=9.10", "11" },     { "cudnn", ">=8.8", "12" },
		{ "cudnn", ">=9.12", "13" },     { "cutensor", "<2.3", "11" },
		{ "cutensor", ">=1.6.2", "12" }, { "cutensor", ">=2.3", "13" },
		{ "cusparselt", "<0.5", "11" },  { "cusparselt", ">=0.5", "12" },
		{ "cusparselt", ">=0.8", "13" }, { "cudss", "latest", "12" },
		{ "cudss", ">=0.7", "13" },      { "nvcomp", "latest", "11" },
		{ "nvcomp", "latest", "12" },    { "nvcomp", ">=5", "13" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct spec versions = spec_of(table[i][1]);
		if (str_eq(table[i][0], library) && str_to_int(table[i][2]) == (int)cuda)
			return spec_matches(&versions, version);
	}
	return false;
}

static void check_library(const char *library, const char *path, unsigned cuda)
{
	json_auto_t *manifest = json_load_file(path, 0, NULL);
	auto_error err = { 0 };
	auto_components found = { 0 };
	auto_free char *reason = xasprintf("has no build for CUDA %u", cuda);
	auto_free char *mark = xasprintf("_cuda%u", cuda);
	bool resolved = manifest_library(manifest, library, platforms[0],
	                                 (struct version){ { cuda, 8 }, 2 }, &found, &err);
	SAME(resolved == has_build(library, label_of(path), cuda) ? NULL : path, NULL);
	if (!resolved)
		HAS(err.message, reason);
	else if (strstr(found.items[0].location, "_cuda"))
		HAS(found.items[0].location, mark);
	CU_ASSERT_EQUAL(found.count, resolved);
}

static void every_library(void)
{
	static const char *const libraries[] = { "cudnn", "cutensor", "cusparselt", "cudss",
		                                 "nvcomp" };
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		auto_strlist paths = { 0 };
		find_manifests(libraries[i], &paths);
		strlist_each (path, &paths)
			for (unsigned cuda = 11; cuda <= 13; cuda++)
				check_library(libraries[i], path, cuda);
	}
}

CU_TestInfo manifest_tests[] = {
	{ "every real toolkit manifest resolves, for each profile and platform", every_toolkit },
	{ "every real library manifest resolves or gives the reason, for CUDA 11 to 13",
	  every_library },
	CU_TEST_INFO_NULL,
};
