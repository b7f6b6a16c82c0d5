#include "install/libraries.h"

#include "activate/activate.h"
#include "base/report.h"
#include "machine/releases.h"

static void locked_library(struct components *locked, const struct source_query *query,
                           const struct wanted_library *wanted)
{
	components_of_part(locked, &lockfile_platform(query->lock, query->platform)->libraries,
	                   wanted->name);
}

/* Leaves out the versions of cuDNN that have dropped one of this machine's GPUs. False if it leaves
 * none out. */
static bool narrow_to_gpus(struct spec *spec, struct version cuda, const struct driver *driver,
                           const char **newest)
{
	*newest = cudnn_for(cuda, driver);
	struct version below = version_of(*newest);
	if (below.count < 2 || str_eq(*newest, cudnn_for(cuda, &(struct driver){ 0 })))
		return false;
	below.part[1]++;
	spec_narrow(spec, (struct version){ 0 }, below);
	return true;
}

bool library_resolve(struct source_query *query, const struct goal *goal,
                     const struct wanted_library *wanted, struct version cuda,
                     struct components *components, struct error *err)
{
	auto_components locked = { 0 };
	locked_library(&locked, query, wanted);
	enum source_id only = locked.count ? locked.items[0].source : goal->source;
	struct source_list sources = sources_chosen(query->settings, only);
	/* conda's own build may not load here, and then another source's is worth having. */
	if (!locked.count && library_named(wanted->name)->rebuilt)
		for (size_t i = 0; i < query->settings->sources.count; i++)
			source_list_add(&sources, query->settings->sources.items[i]);

	struct wanted_library suited = *wanted;
	const char *newest = NULL;
	bool is_free = str_eq(wanted->name, "cudnn") && !wanted->file && !locked.count;
	if (!is_free ||
	    !narrow_to_gpus(&suited.version, cuda, context_driver(goal->context), &newest))
		return sources_library(query, sources, wanted, cuda, components, err);
	if (sources_library(query, sources, &suited, cuda, components, err))
		return true;
	if (err->kind != ERROR_ABSENT)
		return false;
	error_release(err);
	if (!sources_library(query, sources, wanted, cuda, components, err))
		return false;
	report(REPORT_WARNING,
	       "cuDNN %s does not support every GPU of this machine; %s is the last that does",
	       wanted->version.text, newest);
	return true;
}

enum reach {
	SAME_BASE,
	SAME_MAJOR,
};

struct installed_search {
	const struct toolkits *toolkits;
	const struct recipe *recipe;
	const struct wanted_library *wanted;
	struct components locked;
};

static bool is_as_locked(const struct components *locked, const struct components *installed)
{
	array_each (component, locked)
		if (!components_include(installed, component))
			return false;
	return true;
}

/* Adds the newest match that some toolkit has already, and tells whether there was one. */
static bool take_installed(struct components *libraries, const struct installed_search *search,
                           enum reach reach)
{
	const struct wanted_library *wanted = search->wanted;
	const struct toolkit *best = NULL;
	struct version newest = { 0 };
	array_each (toolkit, search->toolkits) {
		struct version version = identity_library(&toolkit->identity, wanted->name);
		bool near = reach == SAME_BASE ? identity_same_base(&toolkit->identity,
		                                                    &search->recipe->identity)
		                               : toolkit->version.part[0] ==
		                                         search->recipe->record.version.part[0];
		if (near && spec_matches(&wanted->version, version) &&
		    version_compare(version, newest) > 0 &&
		    is_as_locked(&search->locked, &toolkit->record.components)) {
			best = toolkit;
			newest = version;
		}
	}
	if (best)
		components_of_part(libraries, &best->record.components, wanted->name);
	return best != NULL;
}

static bool plan_library(struct source_query *query, const struct goal *goal,
                         const struct installed_search *search, struct components *libraries,
                         struct error *err)
{
	const struct wanted_library *wanted = search->wanted;
	struct version cuda = search->recipe->record.version;
	if (wanted->file)
		return library_resolve(query, goal, wanted, cuda, libraries, err);
	/* Where the request leaves no choice, nothing need be asked. */
	if (search->locked.count && take_installed(libraries, search, SAME_MAJOR))
		return true;
	if (spec_is_exact(&wanted->version) && take_installed(libraries, search, SAME_BASE))
		return true;
	if (library_resolve(query, goal, wanted, cuda, libraries, err))
		return true;
	if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_ABSENT)
		return false;
	if (!take_installed(libraries, search, SAME_BASE) &&
	    !take_installed(libraries, search, SAME_MAJOR))
		return false;
	const struct component *taken = &libraries->items[libraries->count - 1];
	if (taken->source != SOURCE_FILE)
		report(REPORT_NOTE, "%s; keeping to %s %s, which is installed", err->message,
		       library_named(wanted->name)->title, taken->version);
	error_release(err);
	return true;
}

/* A tree of this toolkit that has all the libraries that a project wants, and more. */
static const struct toolkit *tree_with_more(const struct toolkits *toolkits,
                                            const struct goal *goal, const struct recipe *recipe)
{
	const struct toolkit *found = NULL;
	array_each (toolkit, toolkits) {
		bool serves = identity_same_base(&toolkit->identity, &recipe->identity) &&
		              toolkit->identity.count > goal->request->libraries.count;
		array_each (wanted, &goal->request->libraries)
			serves = serves && !wanted->file &&
			         spec_matches(&wanted->version,
			                      identity_library(&toolkit->identity, wanted->name));
		if (serves)
			found = toolkit;
	}
	return goal->any_match && !goal->lock ? found : NULL;
}

bool libraries_plan(struct source_query *query, const struct goal *goal, struct recipe *recipe,
                    struct error *err)
{
	auto_toolkits toolkits = { 0 };
	auto_components libraries = { 0 };
	if (goal->request->libraries.count)
		toolkits_list(&toolkits, query->settings);
	const struct toolkit *larger = tree_with_more(&toolkits, goal, recipe);
	array_each (wanted, &goal->request->libraries) {
		if (larger) {
			components_of_part(&libraries, &larger->record.components, wanted->name);
			continue;
		}
		struct installed_search search = { &toolkits, recipe, wanted, { 0 } };
		locked_library(&search.locked, query, wanted);
		bool planned = plan_library(query, goal, &search, &libraries, err);
		components_release(&search.locked);
		if (!planned)
			return false;
	}
	recipe_set_libraries(recipe, &libraries);
	return true;
}
