#include "machine/host.h"

#include "base/environ.h"
#include "base/fs.h"
#include "base/rows.h"

#include <gnu/libc-version.h>
#include <sched.h>
#include <sys/utsname.h>

DEFINE_TABLE(distributions, struct distribution, COLUMN(id), COLUMN(install), COLUMN(unversioned),
             COLUMN(versioned), COLUMN(companions), COLUMN(basics))

const char *platform_of(const char *machine, const char *system_root)
{
	if (str_eq(machine, "ppc64le"))
		return "linux-ppc64le";
	if (!str_eq(machine, "aarch64"))
		return "linux-x86_64";
	/* Both kinds of Arm machine are aarch64 to uname. The device tree is missing in containers
	 * and the release file on some images, so either one counts. */
	auto_free char *path = path_join(system_root, "proc/device-tree/compatible");
	auto_strbuf names = { 0 };
	bool tegra = fs_try_read(path, 4096, &names) &&
	             memmem(strbuf_text(&names), names.length, "nvidia,tegra", 12);
	auto_free char *release_file = path_join(system_root, "etc/nv_tegra_release");
	auto_free char *release = fs_read_text(release_file, 4096);
	/* Thor, and every Jetson from JetPack 7 (R38), takes the archives of Arm servers. */
	bool is_thor = tegra && memmem(names.data, names.length, "nvidia,tegra264", 15);
	if (is_thor || version_of(str_after(release, "# R")).part[0] >= 38)
		return "linux-sbsa";
	return tegra || release ? "linux-aarch64" : "linux-sbsa";
}

const char *host_platform(const struct settings *settings)
{
	struct utsname host;
	uname(&host);
	return settings->platform ? settings->platform
	                          : platform_of(host.machine, settings->system_root);
}

const char *platform_of_archives(const char *platform, struct version release)
{
	return str_eq(platform, "linux-aarch64") && version_at_least(release, 13, 0) ? "linux-sbsa"
	                                                                             : platform;
}

char *platform_target(const char *platform, struct version release)
{
	return xasprintf("%s-linux", platform_of_archives(platform, release) + strlen("linux-"));
}

bool platform_is_native(const char *platform)
{
	struct utsname host;
	uname(&host);
	return !platform || str_ends(platform, host.machine) ||
	       (str_eq(platform, "linux-sbsa") && str_eq(host.machine, "aarch64"));
}

struct version host_glibc(void)
{
	return version_of(gnu_get_libc_version());
}

int host_jobs(const struct settings *settings)
{
	cpu_set_t cores;
	if (settings->jobs)
		return settings->jobs;
	return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* The words of ID and ID_LIKE in os-release. Oracle Linux says that it is like Fedora, and only its
 * platform shows that it has Enterprise Linux's packages. */
static void read_family(const char *system_root, struct strlist *family)
{
	auto_free char *path = path_join(system_root, "etc/os-release");
	auto_free char *text = fs_read_text(path, 16384);
	auto_strlist lines = { 0 };
	strlist_words(&lines, text, "\n");
	strlist_each (line, &lines) {
		strlist_words(family, str_or(str_after(line, "ID="), str_after(line, "ID_LIKE=")),
		              "\"' ");
		if (str_fits("PLATFORM_ID=*platform:el[0-9]*", line))
			strlist_add(family, "rhel");
	}
}

const struct distribution *host_distribution(const char *system_root)
{
	auto_strlist family = { 0 };
	read_family(system_root, &family);
	array_each (row, distributions_table())
		if (strlist_has(&family, row->id))
			return row;
	return NULL;
}

char *distribution_packages(const char *names, int major)
{
	auto_free char *number = xasprintf("%d", major);
	return str_substitute(str_or(names, ""), "@", number);
}

char *host_gcc_command(const char *system_root, int major)
{
	const struct distribution *distribution = host_distribution(system_root);
	if (!distribution)
		return NULL;
	auto_free char *package = distribution_packages(
	        major ? distribution->versioned : distribution->unversioned, major);
	return xasprintf("sudo %s %s", distribution->install, package);
}

bool host_has_basics(const struct strlist *env)
{
	auto_free char *linker = path_search(str_or(env_get(env, "PATH"), "/usr/bin"), "ld");
	return linker && path_exists("/usr/include/stdio.h");
}
