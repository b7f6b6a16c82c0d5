#include "source/runfile.h"

#include "base/fs.h"
#include "base/report.h"
#include "machine/releases.h"
#include "source/file.h"
#include "store/fetch.h"
#include "store/mirror.h"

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

/* As far as the mirror can be known to have them. */
static bool runfile_releases(struct source_query *query, struct strlist *releases,
                             struct error *err)
{
	(void)err;
	/* If NVIDIA's server listed nothing, something else has answered in its place. */
	if (!releases->count && !query->settings->mirror)
		return true;
	const struct rows *table = asset_table("runfiles");
	array_each (row, table) {
		auto_free char *file = mirror_file(query->settings, location_of(query, row));
		if (str_eq(row_field(row, RUNFILE_PLATFORM), query->platform) &&
		    (!query->settings->mirror || (file && path_exists(file))))
			strlist_add_once(releases, row->items[0]);
	}
	return true;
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
	component.source = SOURCE_RUNFILE;
	component.format = ARCHIVE_RUNFILE;
	component.license = "CUDA Toolkit";
	recipe->record = (struct record){ .source = SOURCE_RUNFILE,
		                          .platform = xstrdup(platform),
		                          .profile = PROFILE_FULL };
	recipe_set_release(recipe, component.version);
	components_add(&recipe->record.components, &component);
}

/* NULL unless the newest release that can match exists only as a runfile. */
static const struct strlist *newest_row(const struct source_query *query, const struct spec *spec)
{
	const struct rows *releases = asset_table("releases");
	const struct strlist *newest = NULL;
	array_each (release, releases) {
		struct version version = version_of(release->items[0]);
		const struct strlist *row = find_row(release->items[0], query->platform);
		if (spec_matches(spec, version) && (row || version_at_least(version, 11, 4)))
			newest = row;
	}
	return newest;
}

static bool runfile_claims(const struct source_query *query, const struct spec *spec)
{
	return newest_row(query, spec) != NULL;
}

static bool runfile_toolkit(struct source_query *query, const struct request *request,
                            struct recipe *recipe, struct error *err)
{
	const struct strlist *row = newest_row(query, &request->version);
	if (!row)
		return error_set(err, "no runfile is known for CUDA %s", request->version.text);
	fill(recipe, query->platform,
	     (struct component){ .version = row->items[RUNFILE_RELEASE],
	                         .sha256 = row->items[RUNFILE_SHA256],
	                         .location = (char *)location_of(query, row) });
	return true;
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
	if (!file_describe(&component, path, err))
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

/* The store has it as GROUP/PATH, where each group is what would be a component of its own. */
static char *runfile_place(const struct layout *layout, const struct component *component,
                           const char *path)
{
	auto_free char *group = xstrndup(path, strcspn(path, "/"));
	const char *inside = strchr(path, '/');
	return inside && str_is_name(group)
	               ? layout_place_group(layout, component, group, inside + 1)
	               : NULL;
}

const struct source runfile_source = {
	.id = SOURCE_RUNFILE,
	.claims_release = runfile_claims,
	.releases = runfile_releases,
	.toolkit = runfile_toolkit,
	.fetch = fetch_into_store,
	.placement = { runfile_place, .lacks_pkgconfig = true },
};
