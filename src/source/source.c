#include "source/source.h"

#include "base/report.h"

void source_query_release(struct source_query *query)
{
	strlist_release(&query->manifests);
	json_decref(query->conda_packages);
	query->conda_packages = NULL;
}

bool source_lacks(const char *place, const char *what, const struct spec *spec,
                  const struct strlist *offered, struct error *err)
{
	enum {
		SHOWN = 8
	};
	auto_strlist near = { 0 };
	strlist_each (version, offered)
		if (spec->count && version_of(version).part[0] == spec->clause[0].version.part[0])
			strlist_add_once(&near, version);
	if (!near.count)
		strlist_merge(&near, offered);
	version_sort(&near);
	while (near.count > SHOWN)
		strlist_remove(&near, 0);
	auto_free char *list = strlist_join(&near, ", ");
	error_set(err, "%s has no %s %s", place, what, spec->text);
	if (str_eq(what, "CUDA"))
		error_hint(err, "%s%s%s'cudaenv versions --remote' lists the releases",
		           near.count ? "it has " : "", list, near.count ? "; " : "");
	else if (near.count)
		error_hint(err, "it has %s", list);
	return error_as(err, ERROR_ABSENT);
}

static const struct source *source_at(const struct strlist *sources, size_t index)
{
	return str_eq(sources->items[index], "conda") ? &conda_source : &nvidia_source;
}

/* Whether to go on to the next source, after the one at `index` has failed. */
static bool move_on(const struct strlist *sources, size_t index, struct error *err)
{
	if ((err->kind != ERROR_UNREACHABLE && err->kind != ERROR_ABSENT) ||
	    index + 1 == sources->count)
		return false;
	report(REPORT_NOTE, "%s; trying %s instead", err->message, sources->items[index + 1]);
	error_release(err);
	return true;
}

bool sources_releases(struct source_query *query, const struct strlist *sources,
                      struct strlist *releases, const char **answered, struct error *err)
{
	size_t i = 0;
	for (; !source_at(sources, i)->releases(query, releases, err); i++)
		if (!move_on(sources, i, err))
			return false;
	*answered = source_at(sources, i)->name;
	version_sort(releases);
	return true;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct component *)a)->name, ((const struct component *)b)->name);
}

static bool has_every_part(const struct request *request, const struct recipe *recipe,
                           struct error *err)
{
	strlist_each (part, &request->parts) {
		if (strlist_has(&recipe->parts, part) || str_eq(recipe->source, "runfile"))
			continue;
		auto_strlist known = { 0 };
		const struct rows *parts = asset_table("parts");
		array_each (row, parts)
			strlist_add(&known, row->items[0]);
		const char *closest = strlist_has(&known, part) ? NULL : str_closest(part, &known);
		error_set(err, "CUDA %s from %s has no component '%s' for %s", recipe->release,
		          recipe->source, part, recipe->platform);
		if (closest)
			return error_hint(err, "did you mean '%s'?", closest);
		return error_hint(err, "'cudaenv versions --remote %s' lists what it has",
		                  recipe->release);
	}
	return true;
}

bool sources_toolkit(struct source_query *query, const struct strlist *sources,
                     const struct request *request, struct recipe *recipe, struct error *err)
{
	for (size_t i = 0;; i++) {
		recipe_release(recipe);
		recipe->source = xstrdup(source_at(sources, i)->name);
		recipe->platform = xstrdup(query->platform);
		recipe->profile =
		        request->profile == PROFILE_UNSET ? PROFILE_DEFAULT : request->profile;
		if (source_at(sources, i)->toolkit(query, request, recipe, err))
			break;
		if (!move_on(sources, i, err))
			return false;
	}
	recipe->version = version_of(recipe->release);
	qsort(recipe->components.items, recipe->components.count, sizeof(struct component),
	      compare_names);
	array_each (component, &recipe->components)
		strlist_add_once(&recipe->parts, component->part);
	strlist_sort(&recipe->parts);
	return has_every_part(request, recipe, err);
}

bool sources_library(struct source_query *query, const struct strlist *sources,
                     const struct wanted_library *wanted, struct version toolkit,
                     struct components *components, struct error *err)
{
	for (size_t i = 0; !source_at(sources, i)->library(query, wanted, toolkit, components, err);
	     i++)
		if (!move_on(sources, i, err))
			return false;
	return true;
}
