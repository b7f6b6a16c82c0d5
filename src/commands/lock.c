#include "base/fs.h"
#include "commands/install_args.h"
#include "install/plan.h"
#include "machine/host.h"

/* A lock is for what the project uses now, unless an upgrade is asked for. */
static void prefer_installed(struct request *request, struct strlist *sources,
                             const struct settings *settings)
{
	auto_toolkit toolkit = { 0 };
	if (!toolkit_find(&toolkit, settings, request) || !version_of(toolkit.name).count)
		return;
	auto_free char *release = version_text(toolkit.version, VERSION_PARTS);
	request->version = spec_of(release);
	array_each (wanted, &request->libraries) {
		auto_free char *version =
		        version_text(toolkit_library(toolkit.name, wanted->name), 3);
		wanted->version = spec_of(version);
	}
	if (!sources->count && str_has_word("nvidia conda", toolkit.source))
		strlist_add(sources, toolkit.source);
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
	    !plan_fetch(&store, &unknown, false, err))
		return false;
	array_each (component, &unknown)
		components_find(components, component->name)->sha256 = xstrdup(component->sha256);
	return true;
}

static void take_choice(struct lockfile *lock, struct request *request, const struct recipe *recipe)
{
	auto_free char *name = recipe_name(recipe);
	auto_error ignored = { 0 };
	lock->source = xstrdup(str_eq(recipe->source, "conda") ? "conda" : "nvidia");
	lock->exact.version = spec_of(recipe->release);
	array_each (wanted, &request->libraries) {
		auto_free char *version = version_text(toolkit_library(name, wanted->name), 3);
		request_add_library(&lock->exact, wanted->name, version, &ignored);
	}
	request_merge(request, &lock->exact);
}

/* The first platform, this machine's, chooses the release and the source for the others. */
static bool lock_platform(struct lockfile *lock, struct request *request,
                          const struct strlist *sources, const struct settings *settings,
                          const char *platform, struct error *err)
{
	auto_source_query query = { .settings = settings, .platform = platform };
	auto_recipe recipe = { 0 };
	const char *only = lock->source ? lock->source : sources->count ? sources->items[0] : NULL;
	if (!plan_resolve(&query, only, request, &recipe, err) ||
	    !learn_digests(settings, &recipe.components, err))
		return false;
	if (!lock->source)
		take_choice(lock, request, &recipe);
	array_each (component, &recipe.components)
		lockfile_add(lock, platform, component->name, component->version,
		             component->sha256);
	return true;
}

static bool make_lock(struct lockfile *lock, const struct project *project,
                      const struct invocation *call, struct error *err)
{
	const struct settings *settings = &call->settings;
	auto_request request = { 0 };
	auto_strlist sources = { 0 };
	auto_strlist platforms = { 0 };
	auto_free char *text = request_text(&project->request);
	lock->request = xasprintf("install %s", text);
	request_merge(&request, &project->request);
	strlist_words(&sources, option(call, "source"), "");
	if (!option(call, "upgrade"))
		prefer_installed(&request, &sources, settings);

	strlist_add(&platforms, host_platform(settings));
	strlist_add_once(&platforms, "linux-x86_64");
	strlist_add_once(&platforms, "linux-sbsa");
	strlist_each (platform, &platforms) {
		if (lock_platform(lock, &request, &sources, settings, platform, err))
			continue;
		if (!lock->source || (err->kind != ERROR_ABSENT && !str_eq(lock->source, "conda")))
			return false;
		report(REPORT_NOTE, "the lock leaves %s out: %.*s", platform,
		       (int)strcspn(err->message, "\n"), err->message);
		error_release(err);
	}
	return true;
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_project project = { 0 };
	if (!project_required(&project, "lock", err))
		return STATUS_FAILED;
	if (project.request.version.kind != SPEC_RANGE) {
		error_set(err, "'%s' is not a release, so it cannot be locked",
		          project.request.version.text);
		error_hint(err, "pin a version, as with 'cudaenv local 12.4'");
		return STATUS_FAILED;
	}
	auto_free char *path = lockfile_path(&project);
	auto_lockfile old = { 0 };
	auto_error damaged = { 0 };
	bool readable = lockfile_read(&old, path, &damaged);
	if (old.too_new) {
		error_move(err, &damaged);
		return STATUS_FAILED;
	}
	bool covers_us = false;
	array_each (locked, &old.components)
		covers_us = covers_us || str_eq(locked->platform, host_platform(&call->settings));
	if (readable && lockfile_agrees(&old, &project.request) && covers_us &&
	    !call->options.count) {
		ui_result("%s is current: CUDA %s", path, old.exact.version.text);
		return STATUS_DONE;
	}

	auto_lockfile lock = { 0 };
	if (!make_lock(&lock, &project, call, err))
		return STATUS_FAILED;
	auto_free char *text = lockfile_text(&lock);
	if (!fs_write_text(path, text, 0644, err))
		return STATUS_FAILED;
	ui_result("wrote %s: CUDA %s from %s", path, lock.exact.version.text, lock.source);
	return STATUS_DONE;
}

const struct command lock_command = {
	.name = "lock",
	.usage = "[--upgrade]",
	.summary = "Record the project's exact release and digests",
	.details =
	        "Writes .cudaenv.lock beside .cudaenv, for x86_64 and sbsa. While the two agree, 'cudaenv install' gives exactly those files, and the project uses that release. An installed match is locked rather than a newer one.",
	.options =
	        (const struct command_option[]){
	                { "upgrade", NULL, "lock the newest releases that match" },
	                { "source", "nvidia|conda", "take the toolkit from this source" },
	                { 0 } },
	.run = run,
};
