#include "unit.h"

#include "machine/compilers.h"
#include "machine/host.h"
#include "machine/releases.h"

static void limits_from_conditions(void)
{
	struct compiler_limits limits = { 0 };
	compiler_limits_parse(
	        &limits,
	        "#if (__GRCO == 1) && ((__clang_major__ < 16) || (__clang_major__ > 21))\n"
	        "#error -- unsupported Grace clang version!\n#endif\n"
	        "#if __GNUC__ > 12\n\n#error -- unsupported GNU version! later than 99\n#endif\n"
	        "#if (__clang_major__ >= 17) || (__clang_major__ < 3)\n"
	        "#error -- unsupported clang version! less than 16\n#endif\n");
	CU_ASSERT_EQUAL(limits.gcc, 12);
	CU_ASSERT_EQUAL(limits.clang, 16);
}

static void known_breakages(void)
{
	struct compiler_limits old = compiler_limits(NULL, version_of("11.5.2"));
	struct compiler_limits fine = compiler_limits(NULL, version_of("11.8.0"));
	struct compiler_limits future = compiler_limits(NULL, version_of("19.0.0"));
	SAME_FREE(compiler_objection(&old, false, version_of("11.4.0")),
	          "nvcc cannot parse its <functional>");
	SAME_FREE(compiler_objection(&fine, false, version_of("12.2.0")),
	          "it accepts gcc up to 11");
	SAME_FREE(compiler_objection(&fine, true, version_of("14.0.6")), NULL);
	SAME_FREE(compiler_objection(&future, false, version_of("30")), NULL);
	CU_ASSERT_EQUAL(compiler_best_gcc(&old), 10);
}

static void targets(void)
{
	CU_ASSERT_EQUAL(target_for("80 86 87", 89), 86);
	CU_ASSERT_EQUAL(target_for("80 86 90", 120), 0);
	CU_ASSERT_EQUAL(target_for("75 80", 61), 0);
	SAME_FREE(releases_with_target(120, false), "12.8 to 13.4");
	SAME_FREE(releases_with_target(35, false), "9.0 to 11.8");
}

static void best_release(void)
{
	static const struct {
		const char *cuda;
		int sm;
		const char *best;
	} cases[] = { { "12.4", 89, "12.4.1" },  { "13.0", 61, "12.9.1" }, { "12.0", 90, "11.8.0" },
		      { "12.4", 120, "12.9.1" }, { "11.4", 120, NULL },    { NULL, 0, "19.0.0" } };
	auto_strlist releases = { 0 };
	strlist_words(&releases, "11.8.0 12.4.1 12.9.1 13.0.2 19.0.0", " ");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct gpu gpu = { "GPU", cases[i].sm };
		struct driver driver = { .cuda = version_of(cases[i].cuda),
			                 .gpus = { &gpu, cases[i].sm > 0 } };
		SAME(release_best(&releases, &driver), cases[i].best);
	}
}

static char *system_with(const char *file, const char *text)
{
	auto_error err = { 0 };
	char *top = path_join(str_or(getenv("TMPDIR"), "/tmp"), "system.XXXXXX");
	auto_free char *path = path_join(mkdtemp(top), file);
	CU_ASSERT(fs_write_text(path, text, 0644, &err));
	return top;
}

static void jetson_or_server(void)
{
	auto_free char *server = system_with("proc/device-tree/compatible", "ampere,altra");
	auto_free char *orin = system_with("proc/device-tree/compatible", "nvidia,tegra234");
	auto_free char *container = system_with("etc/nv_tegra_release", "# R36");
	SAME(platform_of("aarch64", server), "linux-sbsa");
	SAME(platform_of("aarch64", orin), "linux-aarch64");
	SAME(platform_of("aarch64", container), "linux-aarch64");
	SAME(platform_of("x86_64", orin), "linux-x86_64");
	auto_free char *thor = system_with("proc/device-tree/compatible", "nvidia,tegra264");
	auto_free char *jetpack7 = system_with("etc/nv_tegra_release", "# R38 (release)");
	SAME(platform_of("aarch64", thor), "linux-sbsa");
	SAME(platform_of("aarch64", jetpack7), "linux-sbsa");
}

static void package_names(void)
{
	static const char *const cases[][2] = {
		{ "ID=ubuntu\nID_LIKE=debian\n", "sudo apt install g++-12" },
		{ "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n",
		  "sudo dnf install gcc-toolset-12-gcc-c++" },
		{ "ID=opensuse-leap\nID_LIKE=\"suse opensuse\"\n",
		  "sudo zypper install gcc12-c++" },
		{ "ID=other\n", NULL },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		auto_free char *top = system_with("etc/os-release", cases[i][0]);
		SAME_FREE(host_gcc_command(top, 12), cases[i][1]);
	}
}

CU_TestInfo machine_tests[] = {
	{ "compiler limits come from conditions, not messages", limits_from_conditions },
	{ "compilers that pass the check and still fail are known", known_breakages },
	{ "a GPU gets machine code that it can run", targets },
	{ "the best release suits the driver and the GPU", best_release },
	{ "Jetson is told from an Arm server", jetson_or_server },
	{ "each distribution gets its own package name", package_names },
	CU_TEST_INFO_NULL,
};
