#include "source/runfile.h"

#include "base/fs.h"
#include "base/report.h"
#include "machine/releases.h"
#include "store/digest.h"
#include "store/mirror.h"

#include <ctype.h>

enum runfile_column {
	RUNFILE_RELEASE,
	RUNFILE_PLATFORM,
	RUNFILE_SHA256,
	RUNFILE_ADDRESS,
};

/* The oldest are on another of NVIDIA's servers. A mirror has them all under one top. */
static const char *location_of(const struct source_query *query, const struct strlist *row)
{
	const char *address = row_field(row, RUNFILE_ADDRESS);
	if (!query->settings->mirror && !str_after(address, NVIDIA_MIRROR))
		return address;
	return strstr(address, "/compute/") + strlen("/compute/");
}

void runfile_releases(const struct source_query *query, struct strlist *releases)
{
	const struct rows *table = asset_table("runfiles");
	array_each (row, table) {
		auto_free char *file = mirror_file(query->settings, location_of(query, row));
		if (str_eq(row_field(row, RUNFILE_PLATFORM), query->platform) &&
		    (!query->settings->mirror || (file && path_exists(file))))
			strlist_add_once(releases, row->items[0]);
	}
}

static const struct strlist *find_row(const char *release, const char *platform)
{
	const struct rows *table = asset_table("runfiles");
	array_each (row, table)
		if (str_eq(row->items[0], release) &&
		    str_eq(row_field(row, RUNFILE_PLATFORM), platform))
			return row;
	return NULL;
}

static void fill(struct recipe *recipe, const char *platform, struct component component)
{
	recipe_release(recipe);
	component.name = "cuda";
	component.part = PART_RUNFILE;
	component.license = "CUDA Toolkit";
	*recipe = (struct recipe){ .release = xstrdup(component.version),
		                   .version = version_of(component.version),
		                   .source = xstrdup("runfile"),
		                   .platform = xstrdup(platform),
		                   .profile = PROFILE_FULL };
	components_add(&recipe->components, &component);
}

bool runfile_by_version(const struct source_query *query, const struct spec *spec,
                        struct recipe *recipe)
{
	const struct rows *releases = asset_table("releases");
	const struct strlist *newest = NULL;
	array_each (release, releases) {
		struct version version = version_of(release->items[0]);
		const struct strlist *row = find_row(release->items[0], query->platform);
		if (spec_matches(spec, version) && (row || version_at_least(version, 11, 4)))
			newest = row;
	}
	if (newest)
		fill(recipe, query->platform,
		     (struct component){ .version = newest->items[0],
		                         .sha256 = newest->items[RUNFILE_SHA256],
		                         .source = "nvidia",
		                         .location = (char *)location_of(query, newest) });
	return newest != NULL;
}

/* Fills in what a file of the user's is: its place, size and digest. */
static bool describe_file(struct component *component, const char *path, struct error *err)
{
	struct stat st;
	if (stat(path, &st) != 0 || !S_ISREG(st.st_mode)) {
		error_set(err, "'%s' is not a file", path);
		return error_hint(err, "check the path");
	}
	component->source = "file";
	component->size = (uint64_t)st.st_size;
	component->sha256 = digest_file(path, err);
	component->location = component->sha256 ? path_resolve(path) : NULL;
	return component->sha256 != NULL;
}

bool runfile_by_path(const struct source_query *query, const char *path, const struct spec *spec,
                     struct recipe *recipe, struct error *err)
{
	struct version named = version_of(str_after(path_base(path), "cuda_"));
	if (named.count < 2 && !spec_is_exact(spec)) {
		error_set(err, "the name of '%s' does not tell its release", path);
		error_hint(err, "give that too: cudaenv install 11.4.1 --runfile FILE");
		return error_as(err, ERROR_USAGE);
	}
	auto_free char *release = named.count < 2 ? xstrdup(spec->text) : version_text(named, 3);
	if (spec->kind != SPEC_NONE && !spec_matches(spec, version_of(release))) {
		error_set(err, "'%s' is CUDA %s, not %s", path, release, spec->text);
		error_hint(err, "leave the version out");
		return error_as(err, ERROR_USAGE);
	}
	struct component component = { .version = release };
	if (!describe_file(&component, path, err))
		return false;
	auto_free char *sha256 = component.sha256;
	auto_free char *location = component.location;
	const struct strlist *row = find_row(release, query->platform);
	if (row && !str_eq(row_field(row, RUNFILE_SHA256), sha256))
		report(REPORT_WARNING,
		       "'%s' is not the file that NVIDIA published for %s: its SHA-256 differs",
		       location, release);
	fill(recipe, query->platform, component);
	return true;
}

/* The first dotted number that does not follow "cuda". Old cuDNN archives, such as
 * cudnn-11.3-linux-x64-v8.2.1.32.tgz, put theirs last, after a v. */
static struct version version_in_name(const char *name)
{
	const char *marked = strstr(name, "-v");
	if (marked && isdigit((unsigned char)marked[2]))
		return version_of(marked + 2);
	for (const char *at = name; (at = strpbrk(at, "-_"));)
		if (version_of(++at).count >= 3)
			return version_of(at);
	return version_of(NULL);
}

bool library_file_request(struct request *request, const char *path, struct error *err)
{
	auto_free char *name = str_lower(xstrdup(path_base(path)));
	const struct strlist *row = library_matching(LIBRARY_FILE, name);
	auto_free char *version = version_text(version_in_name(name), 3);
	if (!row || !*version) {
		error_set(err, "the name of '%s' does not tell which library and version it is",
		          path);
		error_hint(
		        err,
		        "keep the name that NVIDIA gave it, such as cudnn-linux-x86_64-8.9.7.29_cuda12-archive.tar.xz");
		return error_as(err, ERROR_USAGE);
	}
	struct wanted_library *wanted = request_add_library(request, row->items[0], version, err);
	if (wanted)
		str_replace(&wanted->file, xstrdup(path));
	return wanted != NULL;
}

bool library_file_component(const struct wanted_library *wanted, struct version toolkit,
                            struct components *components, struct error *err)
{
	const char *name = path_base(wanted->file);
	const char *mark = strstr(name, "cuda");
	struct version built_for = version_of(mark ? mark + 4 + (mark[4] == '-') : NULL);
	if (!mark && strstr(name, "-v"))
		built_for = version_of(str_after(name, "cudnn-"));
	if (built_for.count && built_for.part[0] != toolkit.part[0]) {
		error_set(err, "'%s' is built for CUDA %u, not %u", name, built_for.part[0],
		          toolkit.part[0]);
		return error_hint(err, "download the archive for CUDA %u", toolkit.part[0]);
	}
	struct component component = { .name = (char *)wanted->name,
		                       .version = (char *)wanted->version.text,
		                       .part = (char *)wanted->name };
	if (!describe_file(&component, wanted->file, err))
		return false;
	components_add(components, &component);
	free(component.sha256);
	free(component.location);
	return true;
}
