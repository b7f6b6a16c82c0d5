#include "source/runfile.h"

#include "base/fs.h"
#include "base/report.h"
#include "machine/releases.h"
#include "source/file.h"
#include "store/fetch.h"
#include "store/mirror.h"

/* A row of share/tables/runfiles.tsv. */
struct runfile {
	const char *release, *platform, *sha256, *address;
};
DECLARE_TABLE(runfiles, struct runfile);
DEFINE_TABLE(runfiles, struct runfile, COLUMN(release), COLUMN(platform), COLUMN(sha256),
             COLUMN(address))

/* The oldest are on another of NVIDIA's servers. A mirror has them all under one top. */
static const char *location_of(const struct source_query *query, const struct runfile *row)
{
	const char *address = row->address;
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
	array_each (row, runfiles_table()) {
		auto_free char *file = mirror_file(query->settings, location_of(query, row));
		if (str_eq(row->platform, query->platform) &&
		    (!query->settings->mirror || (file && path_exists(file))))
			strlist_add_once(releases, row->release);
	}
	return true;
}

static const struct runfile *find_row(const char *release, const char *platform)
{
	array_each (row, runfiles_table())
		if (str_eq(row->release, release) && str_eq(row->platform, platform))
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
static const struct runfile *newest_row(const struct source_query *query, const struct spec *spec)
{
	const struct runfile *newest = NULL;
	array_each (release, releases_table()) {
		struct version version = version_of(release->name);
		const struct runfile *row = find_row(release->name, query->platform);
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
	const struct runfile *row = newest_row(query, &request->version);
	if (!row)
		return error_set(err, "no runfile is known for CUDA %s", request->version.text);
	fill(recipe, query->platform,
	     (struct component){ .version = (char *)row->release,
	                         .sha256 = (char *)row->sha256,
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
	const struct runfile *row = find_row(release, query->platform);
	if (row && !str_eq(row->sha256, sha256))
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
