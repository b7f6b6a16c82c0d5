/* The source "gcc": conda-forge's. */
#include "source/gcc.h"

#include "base/path.h"
#include "machine/host.h"
#include "source/conda_client.h"
#include "source/conda_fetch.h"
#include "source/gcc_tree.h"

/* zstd and zlib are the linker's. */
#define BASIC_PACKAGES "binutils_impl_* ld_impl_* sysroot_* kernel-headers_* zstd libzlib"

static bool keeps(const char *path)
{
	if (str_fits("*-linux-gnu/sysroot/*", path))
		return !str_matches(
		        "*/sysroot/usr/share/* */locale/* */gconv/* */sbin/* */bin/* */libexec/* */etc/* */var/*",
		        path);
	/* The specs file is where the run path comes from. */
	if (str_matches(
	            "*/specs */plugin/* */install-tools/* */finclude/* */cc1obj* */f951 lib/gcc/*.so lib/gcc/*.so.*",
	            path))
		return false;
	/* These two are gcc's own; the rest of that directory patches another glibc's headers. */
	if (strstr(path, "/include-fixed/"))
		return str_ends(path, "limits.h");
	const char *tool = str_fits("bin/*-linux-gnu-*", path)
	                           ? strstr(path, "-linux-gnu-") + strlen("-linux-gnu-")
	                           : NULL;
	if (tool)
		return str_has_word("gcc g++ ld.bfd " BINUTILS, tool);
	return str_matches(
	        "lib/gcc/* libexec/gcc/* *-linux-gnu/include/c++/* *-linux-gnu/bin/* lib/libzstd.so.* lib/libz.so.* "
	        "*-linux-gnu/lib/*.a *-linux-gnu/lib/*.o *-linux-gnu/lib/*.spec licenses/*",
	        path);
}

char *gcc_stored_name(const char *path)
{
	return keeps(path) ? xstrdup(path) : NULL;
}

bool gcc_package_is_basic(const struct component *package)
{
	return str_matches(BASIC_PACKAGES, package->name);
}

static bool list_packages(struct source_query *query, int major, struct components *components,
                          struct error *err)
{
	auto_strlist specs = { 0 };
	auto_components packages = { 0 };
	const char *subdir = conda_subdir(query->platform);
	array_each (locked, &lockfile_platform(query->lock, query->platform)->compiler)
		strlist_take(&specs, conda_exact_spec(locked));
	if (!specs.count)
		strlist_addf(&specs, "gxx_impl_%s=%d", subdir, major);
	/* What is linked against a newer glibc would not start. A mirror serves unknown machines.
	 */
	auto_free char *glibc =
	        query->oldest_glibc ? xstrdup(query->oldest_glibc) : version_text(host_glibc(), 2);
	if (query->with_basics)
		strlist_addf(&specs, "sysroot_%s<=%s", subdir, glibc);
	if (!conda_solve(query->settings, query->platform, &specs, &packages, err))
		return error_wrap(err, "cannot get gcc %d from conda-forge", major);
	array_each (package, &packages) {
		package->part = xstrdup(PART_GCC);
		package->source = SOURCE_GCC;
		if (str_matches("gcc_impl_* gxx_impl_* libgcc-devel_* libstdcxx-devel_*",
		                package->name) ||
		    (query->with_basics && gcc_package_is_basic(package)))
			components_add(components, package);
	}
	return true;
}

static bool fetch_packages(struct store *store, struct components *components, struct error *err)
{
	return conda_fetch(store, components, gcc_stored_name, err);
}

bool gcc_is_on_offer(const struct settings *settings)
{
	auto_free char *client = conda_client(settings);
	return client && settings_allows(settings, SOURCE_GCC);
}

/* Its packages make a tree of their own, in gcc_compose(). */
const struct source gcc_source = {
	.id = SOURCE_GCC,
	.place_name = conda_place_name,
	.offers_compilers = gcc_is_on_offer,
	.compiler = list_packages,
	.fetch = fetch_packages,
	.placement = { layout_place },
};
