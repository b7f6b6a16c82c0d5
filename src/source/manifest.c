#include "source/manifest.h"

#include "base/path.h"
#include "base/report.h"
#include "machine/host.h"

/* A row of share/tables/unlabelled.tsv. */
struct unlabelled_build {
	const char *library, *versions, *toolkits;
};
DECLARE_TABLE(unlabelled, struct unlabelled_build);
DEFINE_TABLE(unlabelled, struct unlabelled_build, COLUMN(library), COLUMN(versions),
             COLUMN(toolkits))

#define SIZE_LIMIT (UINT64_C(1) << 50)

/* A value takes up to 250 bytes in memory, however short it is written. NVIDIA's largest manifest
 * has some thousands. */
enum {
	VALUE_LIMIT = 250000
};

/* Never too few. */
static size_t count_values(const char *text)
{
	size_t count = 0;
	for (; (text = strpbrk(text, ",[{")); text++)
		count++;
	return count;
}

json_t *manifest_parse(const char *name, const char *text, struct error *err)
{
	if (count_values(text) > VALUE_LIMIT) {
		error_set(err, "%s is not a manifest: it has more than %d values", name,
		          VALUE_LIMIT);
		error_hint(err, "the mirror's copy is damaged; try again, or use another mirror");
		return NULL;
	}
	json_error_t problem;
	json_t *manifest = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
	if (json_is_object(manifest))
		return manifest;
	if (text[strspn(text, " \t\r\n")] == '<') {
		error_set(err, "the server sent a web page in place of %s", name);
		error_hint(
		        err,
		        "a proxy or a login page is in the way; sign in to the network, or check CUDAENV_MIRROR");
		error_as(err, ERROR_UNREACHABLE);
	} else {
		error_set(err, "%s is not a manifest: %s", name,
		          manifest ? "it is no JSON object" : problem.text);
		error_hint(err, "the mirror's copy is damaged; try again, or use another mirror");
	}
	json_decref(manifest);
	return NULL;
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* The platform holds the archive itself, or one for each CUDA version. */
static const json_t *leaf_for(const json_t *entry, const char *platform, struct version toolkit)
{
	const json_t *builds = json_object_get(entry, platform);
	if (json_object_get(builds, "relative_path"))
		return builds;
	auto_free char *minor = xasprintf("cuda%u.%u", toolkit.part[0], toolkit.part[1]);
	auto_free char *major = xasprintf("cuda%u", toolkit.part[0]);
	return json_object_get(builds, minor) ? json_object_get(builds, minor)
	                                      : json_object_get(builds, major);
}

/* It may climb at its start; mirror_holds() judges how far. */
static bool is_safe_path(const char *path)
{
	auto_strlist steps = { 0 };
	strlist_split(&steps, path_skip_parents(path, NULL), '/');
	strlist_each (step, &steps)
		if (!str_is_name(step))
			return false;
	return steps.count > 0 && steps.count < 10;
}

/* Relative to the top of the mirror. */
static char *location_of(const char *product, const char *path)
{
	if (str_after(path, "../../"))
		return xstrdup(path + strlen("../../"));
	if (str_after(path, "../"))
		return path_join(product, path + strlen("../"));
	return xasprintf("%s/redist/%s", product, path);
}

static bool read_size(const json_t *leaf, uint64_t *size)
{
	const json_t *value = json_object_get(leaf, "size");
	*size = json_integer_value(value) > 0 ? (uint64_t)json_integer_value(value) : 0;
	return (!json_is_string(value) || str_to_u64(json_string_value(value), size)) &&
	       *size < SIZE_LIMIT;
}

static bool add_leaf(struct components *components, const char *product, const char *key,
                     const char *part, const json_t *entry, const json_t *leaf, struct error *err)
{
	const char *path = text_of(leaf, "relative_path");
	const char *version = text_of(entry, "version");
	auto_free char *sha256 = str_lower(xstrdup(str_or(text_of(leaf, "sha256"), "")));
	uint64_t size = 0;
	const char *fault = !str_is_name(key)         ? "name"
	                    : !str_is_name(version)   ? "version"
	                    : !is_safe_path(path)     ? "relative_path"
	                    : !str_is_sha256(sha256)  ? "sha256"
	                    : !read_size(leaf, &size) ? "size"
	                                              : NULL;
	if (fault) {
		error_set(err, "the manifest gives '%.80s' an unacceptable %s", key, fault);
		return error_hint(err, "nothing was installed; use another mirror");
	}
	auto_free char *location = location_of(product, path);
	components_add(components,
	               &(struct component){ .name = (char *)key,
	                                    .version = (char *)version,
	                                    .sha256 = sha256,
	                                    .part = (char *)part,
	                                    .source = SOURCE_NVIDIA,
	                                    .location = location,
	                                    .license = (char *)text_of(entry, "license"),
	                                    .size = size });
	return true;
}

/* A component that is newer than the catalog joins the full profile if it is named like a part of
 * the toolkit and is not licensed like a part of the driver. */
static bool wants_unknown(const char *key, const json_t *entry, const struct request *request)
{
	const char *license = str_or(text_of(entry, "license"), "");
	if (strcasestr(license, "driver") || strcasestr(license, "proprietary"))
		return false;
	return strlist_has(&request->parts, key) ||
	       (request->profile >= PROFILE_FULL && str_matches("cuda* lib* nsight*", key));
}

static bool has_part(const struct components *components, const char *part)
{
	array_each (component, components)
		if (str_eq(component->part, part))
			return true;
	return false;
}

bool manifest_toolkit(const json_t *manifest, const char *platform, struct version release,
                      const struct request *request, struct components *components,
                      struct error *err)
{
	platform = platform_of_archives(platform, release);
	const char *key;
	json_t *entry;
	json_object_foreach ((json_t *)manifest, key, entry) {
		const struct part *part = part_of_manifest_key(key);
		const json_t *leaf = leaf_for(entry, platform, release);
		if (!leaf ||
		    !(part ? request_wants(request, part) : wants_unknown(key, entry, request)))
			continue;
		if (add_leaf(components, "cuda", key, part ? part->name : key, entry, leaf, err))
			continue;
		if (part || strlist_has(&request->parts, key))
			return false;
		report(REPORT_NOTE, "leaving out a component: %s", err->message);
		error_release(err);
	}
	if (has_part(components, "nvcc") && has_part(components, "cudart"))
		return true;
	auto_free char *name = version_text(release, VERSION_PARTS);
	error_set(err, "CUDA %s has no compiler and runtime for %s", name, platform);
	error_hint(err, "'cudaenv versions --remote' lists the releases");
	return error_as(err, ERROR_ABSENT);
}

/* Some older manifests name no CUDA version. */
static bool unlabelled_build_fits(const char *library, struct version version,
                                  struct version toolkit)
{
	array_each (row, unlabelled_table()) {
		struct spec versions = spec_of(row->versions);
		struct spec toolkits = spec_of(row->toolkits);
		if (str_eq(row->library, library) && spec_matches(&versions, version))
			return spec_matches(&toolkits, toolkit);
	}
	return true;
}

bool manifest_library(const json_t *manifest, const char *library, const char *platform,
                      struct version toolkit, struct components *components, struct error *err)
{
	platform = platform_of_archives(platform, toolkit);
	const char *key = library_named(library)->component;
	const json_t *entry = json_object_get(manifest, key);
	const json_t *builds = json_object_get(entry, platform);
	const json_t *leaf = leaf_for(entry, platform, toolkit);
	struct version version = version_of(text_of(entry, "version"));
	if (leaf && version.count &&
	    (leaf != builds || unlabelled_build_fits(library, version, toolkit)))
		return add_leaf(components, library_named(library)->product, key, library, entry,
		                leaf, err);

	auto_free char *number = version_text(version, 3);
	const char *title = library_named(library)->title;
	if (builds)
		error_set(err, "%s %s has no build for CUDA %u", title, number, toolkit.part[0]);
	else
		error_set(err, "%s %s has no build for %s", title, number, platform);
	return error_as(err, ERROR_ABSENT);
}
