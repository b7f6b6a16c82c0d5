/* Deciding what to do: plan_make() and plan_resolve() of plan.h. */
#include "install/plan.h"

#include "base/report.h"
#include "machine/host.h"
#include "source/runfile.h"

static bool is_installed_release(const struct toolkit *toolkit)
{
	return version_of(toolkit->name).count && !strchr(toolkit->name, '+');
}

/* The newest match that cudaenv itself installed; the user's own before a shared root's. */
static void find_installed(struct toolkit *best, const struct settings *settings,
                           const struct spec *spec)
{
	auto_toolkits all = { 0 };
	toolkits_list(&all, settings);
	toolkit_release(best);
	array_each (toolkit, &all) {
		if (!is_installed_release(toolkit) || !spec_matches(spec, toolkit->version))
			continue;
		if (!str_eq(toolkit->name, best->name) || str_eq(toolkit->root, settings->root))
			toolkit_move(best, toolkit);
	}
}

static bool is_locked_library(const struct locked_component *locked)
{
	return library_matching(LIBRARY_COMPONENT, locked->name) ||
	       library_matching(LIBRARY_KEEP, locked->name);
}

/* Whether the components include each of the lock's, of the toolkit or of its libraries. */
static bool check_lock(const struct source_query *query, struct components *components,
                       bool libraries, struct error *err)
{
	if (!query->lock)
		return true;
	array_each (locked, &query->lock->components) {
		if (!str_eq(locked->platform, query->platform) ||
		    is_locked_library(locked) != libraries)
			continue;
		struct component *offered = components_find(components, locked->name);
		/* The conda client may not say beforehand; the digest is then checked on arrival.
		 */
		if (offered && !offered->sha256)
			offered->sha256 = xstrdup(locked->sha256);
		if (offered && str_eq(offered->version, locked->version) &&
		    str_eq(offered->sha256, locked->sha256))
			continue;
		if (offered)
			error_set(
			        err,
			        "the lock has %s %s with SHA-256 %s, but the source lists %s with %s",
			        locked->name, locked->version, locked->sha256, offered->version,
			        offered->sha256);
		else
			error_set(
			        err,
			        "the lock has '%s', which the source does not list for this project",
			        locked->name);
		return error_hint(
		        err,
		        "nothing was installed; if the change is expected, run 'cudaenv lock --upgrade'");
	}
	return true;
}

static bool check_all_locked(const struct source_query *query, const struct components *components,
                             struct error *err)
{
	array_each (component, components) {
		if (!query->lock ||
		    lockfile_component(query->lock, query->platform, component->name))
			continue;
		error_set(err, "the lock lacks '%s' for %s", component->name, query->platform);
		return error_hint(err, "run 'cudaenv lock'");
	}
	return true;
}

static void choose_sources(struct strlist *sources, const struct settings *settings,
                           const char *only)
{
	if (only)
		strlist_add(sources, str_eq(only, "runfile") ? "nvidia" : only);
	else
		strlist_merge(sources, &settings->sources);
}

/* Asks for what the toolkit has and what is wanted of it, from where it came. */
static bool extend(struct plan *plan, struct source_query *query, const struct order *order,
                   const struct toolkit *installed, struct error *err)
{
	auto_recipe old = { 0 };
	auto_request both = { 0 };
	auto_strlist sources = { 0 };
	recipe_read(&old, installed);
	request_merge(&both, order->request);
	both.version = spec_of(installed->name);
	both.profile = both.profile > old.profile ? both.profile : old.profile;
	const char *source = order->lock ? order->lock->source : installed->source;
	strlist_each (name, &old.parts) {
		const struct strlist *part = rows_find(asset_table("parts"), name);
		if (str_eq(source, installed->source) &&
		    (!part || part_profile(part) > both.profile))
			strlist_add_once(&both.parts, name);
	}
	choose_sources(&sources, query->settings, source);
	plan->compose_toolkit = true;
	return sources_toolkit(query, &sources, &both, &plan->recipe, err) &&
	       check_lock(query, &plan->recipe.components, false, err);
}

static bool build_on(struct plan *plan, struct source_query *query, const struct order *order,
                     const struct toolkit *installed, struct error *err)
{
	const struct settings *settings = query->settings;
	if (order->source && !str_eq(order->source, installed->source) &&
	    !str_eq(installed->source, "runfile")) {
		error_set(err, "CUDA %s is already installed, from the source %s", installed->name,
		          installed->source);
		return error_hint(err, "to change that, run 'cudaenv uninstall %s' first",
		                  installed->name);
	}
	recipe_read(&plan->recipe, installed);
	if (!plan->recipe.platform || !*plan->recipe.platform)
		str_replace(&plan->recipe.platform, xstrdup(query->platform));
	if (plan->recipe.origin && order->request->parts.count) {
		error_set(err, "components cannot be added to the adopted toolkit '%s'",
		          installed->name);
		return error_hint(err,
		                  "install one of cudaenv's own: 'cudaenv install %u.%u --with %s'",
		                  installed->version.part[0], installed->version.part[1],
		                  order->request->parts.items[0]);
	}
	auto_error differs = { 0 };
	if (!toolkit_has_parts(installed, order->request) ||
	    !check_lock(query, &plan->recipe.components, false, &differs))
		return extend(plan, query, order, installed, err);
	const char *fix = rows_get(&installed->record, "glibc_fix");
	plan->compose_toolkit = str_eq(installed->root, settings->root) &&
	                        str_eq(fix, settings->glibc_fix ? "off" : "applied");
	return true;
}

static bool plan_toolkit(struct plan *plan, struct source_query *query, const struct order *order,
                         struct error *err)
{
	const struct settings *settings = query->settings;
	const struct request *request = order->request;
	auto_toolkit installed = { 0 };
	if (order->runfile) {
		plan->compose_toolkit = true;
		return runfile_by_path(query, order->runfile, &request->version, &plan->recipe,
		                       err);
	}
	if (request->version.kind == SPEC_NAME) {
		if (toolkit_find(&installed, settings,
		                 &(struct request){ .version = request->version }))
			return build_on(plan, query, order, &installed, err);
		error_set(err, "'%s' is neither a version nor the name of a toolkit",
		          request->version.text);
		return error_hint(err, "'cudaenv versions --remote' lists the releases");
	}

	find_installed(&installed, settings, &request->version);
	bool adding = request->parts.count || request->libraries.count;
	if (installed.name && (order->any_match || adding || spec_is_exact(&request->version)))
		return build_on(plan, query, order, &installed, err);

	auto_strlist sources = { 0 };
	choose_sources(&sources, settings, order->lock ? order->lock->source : order->source);
	if (sources_toolkit(query, &sources, request, &plan->recipe, err)) {
		plan->compose_toolkit = !installed.name || version_compare(plan->recipe.version,
		                                                           installed.version) > 0;
		if (plan->compose_toolkit)
			return check_lock(query, &plan->recipe.components, false, err) &&
			       check_all_locked(query, &plan->recipe.components, err);
	} else if (!installed.name ||
	           (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_ABSENT)) {
		return false;
	} else {
		report(REPORT_NOTE, "%s; keeping to %s, which is installed", err->message,
		       installed.name);
		error_release(err);
	}
	return build_on(plan, query, order, &installed, err);
}

/* The newest match that some toolkit of the same major version already has. */
static void find_library(struct components *best, const struct settings *settings,
                         const struct wanted_library *wanted, struct version cuda)
{
	auto_toolkits all = { 0 };
	struct version newest = { 0 };
	toolkits_list(&all, settings);
	array_each (toolkit, &all) {
		struct version version = toolkit_library(toolkit->name, wanted->name);
		if (toolkit->version.part[0] != cuda.part[0] ||
		    !spec_matches(&wanted->version, version) ||
		    version_compare(version, newest) <= 0)
			continue;
		auto_components its = { 0 };
		components_read(&its, &toolkit->record);
		components_release(best);
		array_each (component, &its)
			if (str_eq(component->part, wanted->name))
				components_add(best, component);
		newest = version;
	}
}

static bool resolve_library(struct source_query *query, const struct strlist *sources,
                            const struct wanted_library *wanted, struct version cuda,
                            struct components *components, struct error *err)
{
	if (wanted->file)
		return library_file_component(wanted, cuda, components, err);
	if (!library_field(wanted->name, LIBRARY_ASK)) {
		error_set(err, "%s is in no source that cudaenv can fetch from",
		          library_field(wanted->name, LIBRARY_TITLE));
		error_hint(
		        err,
		        "download its archive from NVIDIA, and run 'cudaenv install --with ./ARCHIVE'");
		return error_as(err, ERROR_ABSENT);
	}
	/* In a lock, only a conda package's version has a build. */
	auto_strlist locked_source = { 0 };
	const struct locked_component *locked = NULL;
	for (enum library_column column = LIBRARY_COMPONENT;
	     query->lock && !locked && column <= LIBRARY_ASK; column++)
		locked = lockfile_component(query->lock, query->platform,
		                            library_field(wanted->name, column));
	if (locked)
		strlist_add(&locked_source, strchr(locked->version, '+') ? "conda" : "nvidia");
	return sources_library(query, locked ? &locked_source : sources, wanted, cuda, components,
	                       err);
}

static bool plan_libraries(struct plan *plan, struct source_query *query, const struct order *order,
                           struct error *err)
{
	auto_components libraries = { 0 };
	auto_strlist sources = { 0 };
	/* A toolkit's libraries come from its own source, if that has them. */
	if (!order->source && str_has_word("nvidia conda", plan->recipe.source))
		strlist_add(&sources, plan->recipe.source);
	choose_sources(&sources, query->settings, order->source);
	array_each (wanted, &order->request->libraries) {
		auto_components present = { 0 };
		if (!wanted->file && (order->any_match || spec_is_exact(&wanted->version) ||
		                      !library_field(wanted->name, LIBRARY_ASK)))
			find_library(&present, query->settings, wanted, plan->recipe.version);
		bool serves = present.count > 0;
		array_each (component, &present) {
			const struct locked_component *locked =
			        order->lock ? lockfile_component(order->lock, query->platform,
			                                         component->name)
			                    : NULL;
			serves = serves && (!order->lock ||
			                    (locked && str_eq(locked->sha256, component->sha256)));
		}
		if (serves)
			components_append(&libraries, &present);
		else if (!resolve_library(query, &sources, wanted, plan->recipe.version, &libraries,
		                          err))
			return false;
	}
	if (!check_lock(query, &libraries, true, err) || !check_all_locked(query, &libraries, err))
		return false;
	components_append(&plan->recipe.components, &libraries);
	return true;
}

static bool has_same_components(const struct toolkit *toolkit, const struct components *wanted)
{
	auto_components present = { 0 };
	components_read(&present, &toolkit->record);
	array_each (component, wanted) {
		const struct component *its = components_find(&present, component->name);
		if (!its || !str_eq(its->version, component->version) ||
		    (component->sha256 && !str_eq(its->sha256, component->sha256)))
			return false;
	}
	return true;
}

bool plan_make(struct plan *plan, const struct settings *settings, const struct order *order,
               struct error *err)
{
	plan_release(plan);
	/* An adopted or system toolkit can be all that a project needs. */
	const struct request *request = order->request;
	if (order->any_match && !order->lock && !order->source && !order->runfile &&
	    toolkit_find(&plan->ready, settings, request) && !version_of(plan->ready.name).count)
		return true;
	toolkit_release(&plan->ready);

	auto_source_query query = { .settings = settings,
		                    .platform = host_platform(settings),
		                    .lock = order->lock };
	if (!plan_toolkit(plan, &query, order, err) || !plan_libraries(plan, &query, order, err))
		return false;
	auto_free char *name = recipe_name(&plan->recipe);
	struct request exact = { .version = spec_of(name),
		                 .profile = request->profile,
		                 .parts = request->parts };
	bool present = toolkit_find(&plan->ready, settings, &exact) &&
	               str_eq(plan->ready.name, name) &&
	               has_same_components(&plan->ready, &plan->recipe.components);
	if (present && order->runfile)
		plan->compose_toolkit = false;
	plan->compose_add_ons = request->libraries.count && (plan->compose_toolkit || !present);
	if (plan->compose_toolkit || plan->compose_add_ons)
		toolkit_release(&plan->ready);
	return true;
}

bool plan_resolve(struct source_query *query, const char *source, const struct request *request,
                  struct recipe *recipe, struct error *err)
{
	auto_strlist own = { 0 };
	auto_strlist sources = { 0 };
	choose_sources(&own, query->settings, query->lock ? query->lock->source : source);
	strlist_merge(&sources, &own);
	strlist_merge(&sources, &query->settings->sources);
	if (!sources_toolkit(query, &own, request, recipe, err))
		return false;
	array_each (wanted, &request->libraries)
		if (!resolve_library(query, &sources, wanted, recipe->version, &recipe->components,
		                     err))
			return false;
	return check_lock(query, &recipe->components, false, err) &&
	       check_lock(query, &recipe->components, true, err);
}

void plan_release(struct plan *plan)
{
	recipe_release(&plan->recipe);
	toolkit_release(&plan->ready);
	*plan = (struct plan){ 0 };
}
