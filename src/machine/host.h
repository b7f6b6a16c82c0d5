/* host.h - this machine's processor, C library and distribution. */
#pragma once

#include "base/table.h"
#include "select/settings.h"

/* As NVIDIA's manifests name it: linux-x86_64, linux-sbsa (Arm servers), linux-aarch64 (Jetson)
 * or linux-ppc64le. The `platform` setting overrides it. Borrowed. */
const char *host_platform(const struct settings *settings);
/* The same for a processor as uname names it. */
const char *platform_of(const char *machine, const char *system_root);
/* The directory under a toolkit's targets/, such as "x86_64-linux". */
char *platform_target(const char *platform, struct version release);
/* From CUDA 13, Jetson has no archives of its own. Borrowed. */
const char *platform_of_archives(const char *platform, struct version release);

/* Whether programs for that platform run on this processor. NULL is this machine's own. */
bool platform_is_native(const char *platform);

struct version host_glibc(void);
/* The major version of the gcc whose libstdc++ programs load here; 0 if that is not known. */
int host_libstdcxx(void);
int host_jobs(const struct settings *settings);

/* Whether it has what a compiler stands on: a linker, and the C library's headers. */
bool host_has_basics(const struct strlist *env);

/* A row of share/tables/distributions.tsv, which explains the members. */
struct distribution {
	const char *id, *install, *unversioned, *versioned, *companions, *basics;
};
DECLARE_TABLE(distributions, struct distribution);

/* This machine's distribution, or NULL if it is not known. Borrowed. */
const struct distribution *host_distribution(const char *system_root);
/* Fills the major version of gcc into one of a distribution's lists of packages. "" for NULL. */
char *distribution_packages(const char *names, int major);
/* The command that installs this major version of g++ on this distribution, or for 0 its default
 * g++. NULL if the distribution is not known. */
char *host_gcc_command(const char *system_root, int major);
