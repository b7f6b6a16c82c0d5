/* The source "nvidia": the redistrib manifests, on NVIDIA's server or a mirror of it. */
#include "source/source.h"

#include "base/path.h"
#include "base/report.h"
#include "source/manifest.h"
#include "store/fetch.h"
#include "store/mirror.h"
#include "store/store.h"

/* Earlier manifests exist, but hold no toolkit. */
static const struct version first_toolkit = { { 11, 4, 2 }, 3 };

static char *manifest_location(const char *product, const char *label)
{
	return xasprintf("%s/redist/redistrib_%s.json", product, label);
}

static bool list_labels(struct source_query *query, const char *product, struct strlist *labels,
                        struct error *err)
{
	auto_free char *dir = path_join(product, "redist");
	auto_strlist names = { 0 };
	if (!mirror_list(query->settings, dir, &names, err))
		return false;
	strlist_each (name, &names) {
		struct version version;
		const char *label = str_after(name, "redistrib_");
		const char *rest = label ? version_scan(label, &version) : NULL;
		auto_free char *text =
		        str_eq(rest, ".json") ? xstrndup(label, (size_t)(rest - label)) : NULL;
		if (text)
			strlist_add_once(labels, text);
	}
	version_sort(labels);
	return true;
}

static json_t *load(struct source_query *query, const char *product, const char *label,
                    struct error *err)
{
	auto_free char *location = manifest_location(product, label);
	auto_free char *text = mirror_read(query->settings, location, err);
	return text ? manifest_parse(path_base(location), text, err) : NULL;
}

static bool stay_on_mirror(const struct source_query *query, const struct components *components,
                           struct error *err)
{
	array_each (component, components) {
		if (component->source != SOURCE_NVIDIA ||
		    mirror_holds(query->settings, component->location))
			continue;
		error_set(
		        err,
		        "the manifest gives '%s' an unacceptable relative_path, which leads out of the mirror",
		        component->name);
		return error_hint(
		        err,
		        "nothing was installed; use another mirror, or serve the directory above this one");
	}
	return true;
}

static bool nvidia_releases(struct source_query *query, struct strlist *releases, struct error *err)
{
	auto_strlist labels = { 0 };
	if (!list_labels(query, "cuda", &labels, err) && err->kind != ERROR_ABSENT)
		return false;
	strlist_each (label, &labels)
		if (version_compare(version_of(label), first_toolkit) >= 0)
			strlist_add(releases, label);
	error_release(err);
	return true;
}

/* CUPTI joined the default profile late, so a mirror that an earlier release filled lacks it. */
static void keep_to_older_mirror(const struct source_query *query, const struct request *request,
                                 struct components *components)
{
	if (request->profile >= PROFILE_FULL || strlist_has(&request->parts, "cupti"))
		return;
	const struct components *locked = &lockfile_platform(query->lock, query->platform)->toolkit;
	struct components kept = { 0 };
	array_each (component, components) {
		auto_free char *stored = store_find(query->settings, component->sha256);
		if (str_eq(component->part, "cupti") && !stored &&
		    !components_find(locked, component->name) &&
		    mirror_lacks(query->settings, component->location))
			report(REPORT_NOTE, "going on without CUPTI, which the mirror lacks");
		else
			components_add(&kept, component);
	}
	components_release(components);
	*components = kept;
}

static bool nvidia_toolkit(struct source_query *query, const struct request *request,
                           struct recipe *recipe, struct error *err)
{
	const char *release = request->version.text;
	json_auto_t *manifest = load(query, "cuda", release, err);
	if (!manifest)
		return false;
	recipe_set_release(recipe, release);
	strlist_take(&query->manifests, manifest_location("cuda", release));
	/* A lock also has the parts that the wanted ones need. */
	auto_request whole = { 0 };
	request_merge(&whole, request);
	array_each (locked, &lockfile_platform(query->lock, query->platform)->toolkit) {
		const struct part *part = part_of_manifest_key(locked->name);
		if (part && query->lock->state == LOCK_CURRENT)
			strlist_add_once(&whole.optional_parts, part->name);
	}
	if (!manifest_toolkit(manifest, query->platform, version_of(release), &whole,
	                      &recipe->record.components, err) ||
	    !stay_on_mirror(query, &recipe->record.components, err))
		return false;
	keep_to_older_mirror(query, request, &recipe->record.components);
	return true;
}

static bool try_library(struct source_query *query, const char *library, const char *label,
                        struct version toolkit, struct components *components, struct error *err)
{
	json_auto_t *manifest = load(query, library_named(library)->product, label, err);
	if (!manifest ||
	    !manifest_library(manifest, library, query->platform, toolkit, components, err) ||
	    !stay_on_mirror(query, components, err))
		return false;
	strlist_take(&query->manifests, manifest_location(library_named(library)->product, label));
	return true;
}

static void suggest_builds(struct source_query *query, const char *library,
                           const struct strlist *labels, struct version toolkit, struct error *err)
{
	auto_strlist having = { 0 };
	strlist_each (label, labels) {
		auto_components unused = { 0 };
		/* This only improves a hint, so a version that fails is left out of it. */
		auto_error why = { 0 };
		auto_free char *version = version_text(version_of(label), 3);
		if (try_library(query, library, label, toolkit, &unused, &why))
			strlist_add_once(&having, version);
		else if (why.kind == ERROR_UNREACHABLE)
			return;
	}
	auto_free char *list = strlist_join(&having, ", ");
	if (having.count)
		error_hint(err, "these versions have one: %s", list);
	else
		error_hint(err, "no version there has one; choose another CUDA version");
}

static bool nvidia_library(struct source_query *query, const struct wanted_library *wanted,
                           struct version toolkit, struct components *components, struct error *err)
{
	const char *product = library_named(wanted->name)->product;

	auto_strlist labels = { 0 };
	if (!list_labels(query, product, &labels, err) && err->kind != ERROR_ABSENT)
		return false;
	error_release(err);

	for (size_t i = labels.count; i-- > 0;) {
		auto_error why = { 0 };
		if (!spec_matches(&wanted->version, version_of(labels.items[i])))
			continue;
		if (try_library(query, wanted->name, labels.items[i], toolkit, components, &why)) {
			error_release(err);
			return true;
		}
		/* The newest match's reason is the one to give. */
		if (!err->message || why.kind != ERROR_ABSENT)
			error_move(err, &why);
		if (err->kind != ERROR_ABSENT)
			return false;
	}
	auto_free char *mirror = mirror_name(query->settings);
	if (!err->message)
		return source_lacks(mirror, library_named(wanted->name)->title, &wanted->version,
		                    &labels, err);
	suggest_builds(query, wanted->name, &labels, toolkit, err);
	return false;
}

const struct source nvidia_source = {
	.id = SOURCE_NVIDIA,
	.place_name = mirror_name,
	.hint_if_empty =
	        "CUDAENV_MIRROR must name what holds cuda/redist/; a login page may also be in the way",
	.releases = nvidia_releases,
	.toolkit = nvidia_toolkit,
	.library = nvidia_library,
	.fetch = fetch_into_store,
	.placement = { layout_place },
};
