#include "install/locking.h"

#include "activate/activate.h"
#include "base/report.h"
#include "install/plan.h"
#include "machine/host.h"
#include "source/gcc.h"
#include "source/gcc_tree.h"

struct locker {
	struct context *context;
	const struct settings *settings;
	const struct relocking *how;
	struct request request;      /* narrowed as choices are made */
	enum source_id source;       /* likewise */
	const struct lockfile *kept; /* builds that must stay; may be NULL */
	struct lockfile installed;   /* builds to ask for if none must stay */
	bool with_compiler;
};

static void locker_release(struct locker *locker)
{
	request_release(&locker->request);
	lockfile_release(&locker->installed);
}

static void narrow_to(struct request *request, const struct identity *identity)
{
	request->version = spec_of(identity->base);
	array_each (library, identity) {
		auto_free char *version = version_text(library->version, 3);
		request_put_library(request, library->name, spec_of(version));
	}
}

/* A lock is for what the project uses now. */
static void prefer_installed(struct locker *locker)
{
	auto_toolkit toolkit = { 0 };
	if (!toolkit_find_locked(&toolkit, locker->settings, &locker->request, locker->kept) ||
	    !identity_is_release(&toolkit.identity))
		return;
	narrow_to(&locker->request, &toolkit.identity);
	if (!locker->source && settings_allows(locker->settings, toolkit.record.source))
		locker->source = source_route(toolkit.record.source);
	array_each (component, &toolkit.record.components)
		if (source_route(component->source) &&
		    settings_allows(locker->settings, component->source) &&
		    (component_is_library(component) ||
		     source_route(component->source) == locker->source))
			lockfile_add(&locker->installed, toolkit.record.platform, component);
}

/* The machine's own gcc cannot be locked by digest; the one that cudaenv installed or would install
 * can. */
static void decide_compiler(struct locker *locker)
{
	const struct settings *settings = locker->settings;
	int major = locker->request.gcc;
	if (!major || !gcc_is_on_offer(settings))
		return;
	auto_compilers found = { 0 };
	compilers_find(&found, context_base(locker->context), settings->system_root,
	               &(struct strlist){ 0 });
	array_each (compiler, &found)
		if (!compiler->clang && (int)compiler->version.part[0] == major)
			return;
	locker->with_compiler = true;

	auto_free char *home = gcc_home(settings->root, major);
	auto_record record = { 0 };
	if (!locker->how->upgrade && record_try_read(&record, home))
		array_each (package, &record.components)
			if (package->source == SOURCE_GCC && !gcc_package_is_basic(package))
				lockfile_add(&locker->installed, host_platform(settings), package);
}

/* Where the source tells no digest beforehand, only fetching does. */
static bool learn_digests(const struct settings *settings, struct components *components,
                          struct error *err)
{
	auto_components unknown = { 0 };
	auto_store store = { 0 };
	array_each (component, components)
		if (!component->sha256)
			components_add(&unknown, component);
	if (!unknown.count)
		return true;
	report(REPORT_INFO, "fetching %zu component(s), to learn their digests", unknown.count);
	if (!store_open(&store, settings, "'cudaenv lock'", err) ||
	    !sources_fetch(&store, &unknown, false, err))
		return false;
	array_each (component, &unknown)
		components_find(components, component->name)->sha256 = xstrdup(component->sha256);
	return true;
}

static bool resolve(const struct locker *locker, const char *platform,
                    const struct lockfile *builds, struct recipe *recipe, struct error *err)
{
	auto_source_query query = { .settings = locker->settings,
		                    .platform = platform,
		                    .lock = builds };
	struct goal goal = { &locker->request, locker->source, .lock = locker->kept,
		             .context = locker->context };
	if (!plan_resolve(&query, &goal, recipe, err))
		return false;
	const struct components *kept = &lockfile_platform(locker->kept, platform)->compiler;
	components_append(&recipe->record.components, kept);
	if (kept->count || !locker->with_compiler)
		return true;
	query.lock = &locker->installed;
	if (sources_lockable_compiler(&query, locker->request.gcc, &recipe->record.components, err))
		return true;
	if (str_eq(platform, host_platform(locker->settings)))
		return false;
	report(REPORT_NOTE, "the lock leaves the compiler for %s out: %.*s", platform,
	       (int)strcspn(err->message, "\n"), err->message);
	error_release(err);
	return true;
}

/* The first platform, this machine's, chooses the release and the source for the others. */
static bool lock_platform(struct lockfile *lock, struct locker *locker, const char *platform,
                          struct error *err)
{
	auto_recipe recipe = { 0 };
	bool resolved = resolve(locker, platform, locker->kept ? locker->kept : &locker->installed,
	                        &recipe, err);
	/* The source may no longer have the builds that are installed. */
	if (!resolved && !locker->kept && err->kind == ERROR_ABSENT &&
	    locker->installed.platforms.count) {
		error_release(err);
		lockfile_release(&locker->installed);
		resolved = resolve(locker, platform, NULL, &recipe, err);
	}
	if (!resolved || !learn_digests(locker->settings, &recipe.record.components, err))
		return false;
	if (!lock->source) {
		struct identity identity = recipe_identity(&recipe);
		lock->source = locker->source = source_route(recipe.record.source);
		lock->exact.gcc = locker->request.gcc;
		narrow_to(&lock->exact, &identity);
		narrow_to(&locker->request, &identity);
	}
	array_each (component, &recipe.record.components)
		lockfile_add(lock, platform, component);
	return true;
}

bool lock_make(struct lockfile *lock, struct context *context, const struct relocking *how,
               struct error *err)
{
	const struct settings *settings = context->settings;
	CLEANUP(locker_release)
	struct locker locker = { context, settings, how, .source = how->source };
	auto_free char *text = request_text(&how->project->request);
	lock->request = xasprintf("install %s", text);
	request_merge(&locker.request, &how->project->request);
	if (how->release)
		locker.request.version = *how->release;
	if (!how->upgrade && lockfile_holds(how->old)) {
		request_merge(&locker.request, &how->old->exact);
		if (!how->source || how->source == how->old->source)
			locker.kept = how->old;
	}
	if (!how->upgrade)
		prefer_installed(&locker);
	decide_compiler(&locker);

	auto_strlist platforms = { 0 };
	strlist_add(&platforms, host_platform(settings));
	strlist_add_once(&platforms, "linux-x86_64");
	strlist_add_once(&platforms, "linux-sbsa");
	strlist_each (platform, &platforms) {
		if (lock_platform(lock, &locker, platform, err))
			continue;

		if (!lock->source || (err->kind != ERROR_ABSENT && lock->source != SOURCE_CONDA))
			return false;
		report(REPORT_NOTE, "the lock leaves %s out: %.*s", platform,
		       (int)strcspn(err->message, "\n"), err->message);
		error_release(err);
	}
	return true;
}

char *lock_replace(struct lockfile *lock, struct context *context, const struct relocking *how,
                   struct error *err)
{
	auto_lockfile made = { 0 };
	if (!lock_make(&made, context, how, err))
		return NULL;
	auto_free char *text = lockfile_text(&made);
	char *path = str_steal(&lock->path);
	lockfile_release(lock);
	*lock = (struct lockfile){ .path = path, .state = LOCK_CURRENT };
	return lockfile_parse(lock, path, text, err) ? str_steal(&text) : NULL;
}

bool lock_is_whole(const struct lockfile *lock, const struct project *project,
                   struct context *context)
{
	const struct settings *settings = context->settings;
	if (!lockfile_platform(lock, host_platform(settings))->toolkit.count ||
	    lock->exact.gcc != project->request.gcc)
		return false;
	auto_request request = { 0 };
	auto_plan plan = { 0 };
	/* The caller makes a new lock if this one will not do, and reports what fails then. */
	auto_error err = { 0 };
	request_merge(&request, &project->request);
	request_merge(&request, &lock->exact);
	return plan_make(&plan, settings,
	                 &(struct goal){ &request, .lock = lock, .any_match = true,
	                                 .context = context },
	                 &err) ||
	       err.kind == ERROR_UNREACHABLE;
}
