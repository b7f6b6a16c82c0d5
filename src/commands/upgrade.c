#include "base/fs.h"
#include "commands/installing.h"
#include "commands/session.h"
#include "install/locking.h"
#include "machine/host.h"
#include "machine/releases.h"
#include "source/table.h"

/* The newest match that this machine can run, as an exact version. */
static bool newest_match(struct spec *newest, const struct spec *wanted,
                         const struct settings *settings, enum source_id only, struct error *err)
{
	auto_source_query query = { .settings = settings, .platform = host_platform(settings) };
	auto_strlist offered = { 0 };
	auto_strlist matches = { 0 };
	auto_strlist base = { 0 };
	auto_driver driver = { 0 };
	enum source_id source = SOURCE_NONE;
	if (!sources_releases(&query, sources_chosen(settings, only), &offered, &source, err))
		return false;
	strlist_each (release, &offered)
		if (spec_matches(wanted, version_of(release)))
			strlist_add(&matches, release);
	if (!matches.count)
		return source_lacks(source_name(source), "CUDA", wanted, &offered, err);
	activation_base(&base);
	driver_probe(&driver, &base);
	*newest =
	        spec_of(str_or(release_best(&matches, &driver), matches.items[matches.count - 1]));
	return true;
}

/* Never backwards, though the source has nothing as new. */
static bool choose_release(struct request *request, const struct toolkit *now,
                           const struct settings *settings, enum source_id only, struct error *err)
{
	struct spec newest;
	if (!newest_match(&newest, &request->version, settings, only, err))
		return false;
	bool is_behind = now->name && spec_matches(&request->version, now->version) &&
	                 version_compare(version_of(newest.text), now->version) < 0;
	request->version = is_behind ? spec_of(now->identity.base) : newest;
	return true;
}

static void say_move(const char *what, const char *from, const char *to)
{
	if (str_eq(from, to))
		ui_prose(2, "%s has the newest match already: CUDA %s", what, to);
	else if (from)
		ui_prose(2, "upgraded %s from CUDA %s to %s", what, from, to);
	else
		ui_prose(2, "%s now has CUDA %s", what, to);
}

static enum status upgrade_project(struct invocation *call, struct install_args *args,
                                   const struct toolkit *now, struct error *err)
{
	const struct spec *pinned = &args->project.request.version;
	if (pinned->kind != SPEC_RANGE || call->arguments.count) {
		error_set(err, "%s pins %s, and 'upgrade' stays within a pin that is a version",
		          args->project.path, pinned->text);
		error_hint(err, "to change the pin, run 'cudaenv add version=%s'",
		           str_or(argument(call, 0), "latest"));
		return STATUS_FAILED;
	}
	if (!lockfile_open(&args->lock, &args->project, err))
		return STATUS_FAILED;
	bool locked = args->lock.state != LOCK_NONE;
	auto_free char *from =
	        xstrdup(now->name || !locked ? now->name : args->lock.exact.version.text);
	struct request *request = array_push(args);
	request_merge(request, &args->project.request);
	if (!choose_release(request, now, &call->settings, args->lock.source, err))
		return STATUS_FAILED;
	struct relocking how = { &args->project, NULL, args->lock.source, true, &request->version };
	auto_free char *lock_text =
	        locked ? lock_replace(&args->lock, &call->settings, &how, err) : NULL;
	if (locked && !lock_text)
		return STATUS_FAILED;
	if (locked)
		request_merge(request, &args->lock.exact);
	else if (request->profile == PROFILE_UNSET)
		request->profile = now->record.profile;

	auto_toolkit toolkit = { 0 };
	args->wants_newest = true;
	enum status status = install_all(call, args, &toolkit, err);
	if (status != STATUS_DONE)
		return status;
	if (locked && !fs_write_text(args->lock.path, lock_text, 0644, err))
		return STATUS_FAILED;
	say_move("this project", from, toolkit.name);
	return STATUS_DONE;
}

/* The same toolkit again: its parts, and its libraries in their major versions. */
static void ask_like(struct request *request, const struct toolkit *toolkit)
{
	auto_error ignored = { 0 };
	request->profile = toolkit->record.profile;
	strlist_each (part, &toolkit->record.parts)
		if (part_named(part) && !request_wants_part(request, part))
			strlist_add(&request->hoped, part);
	array_each (library, &toolkit->identity) {
		auto_free char *major = version_text(library->version, 1);
		request_add_library(request, library->name, major, &ignored);
	}
}

static enum status upgrade_global(struct invocation *call, struct install_args *args,
                                  struct error *err)
{
	auto_toolkit now = { 0 };
	auto_toolkit toolkit = { 0 };
	if (!global_read(&now, &call->settings, "current", err))
		return STATUS_FAILED;
	if (!now.name || !identity_is_release(&now.identity)) {
		error_set(
		        err,
		        "neither a project nor the global choice names a release that cudaenv installed");
		error_hint(err, "run 'cudaenv global --install auto'");
		return STATUS_FAILED;
	}
	auto_free char *minor = version_text(now.version, 2);
	struct request *request = array_push(args);
	if (!spec_parse(str_or(argument(call, 0), minor), &request->version, err) ||
	    !choose_release(request, &now, &call->settings, SOURCE_NONE, err))
		return STATUS_FAILED;
	ask_like(request, &now);
	enum status status = install_all(call, args, &toolkit, err);
	if (status != STATUS_DONE)
		return status;
	if (!str_eq(now.name, toolkit.name) && !global_write(&call->settings, &toolkit, err))
		return STATUS_FAILED;
	say_move("the global choice", now.name, toolkit.name);
	return STATUS_DONE;
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_install_args args = { 0 };
	if (!project_find(&args.project, NULL, err))
		return STATUS_FAILED;
	if (args.project.request.version.kind == SPEC_NONE) {
		project_release(&args.project);
		return upgrade_global(call, &args, err);
	}
	auto_selection now = { 0 };
	auto_error unmet = { 0 };
	const struct listener *listener = report_listen(NULL);
	if (project_find(&now.project, NULL, &unmet))
		selection_resolve(&now, &call->settings, ORIGIN_PROJECT,
		                  &now.project.request.version, &unmet);
	report_listen(listener);
	return upgrade_project(call, &args, &now.toolkit, err);
}

const struct command upgrade_command = {
	.name = "upgrade",
	.usage = "[VERSION]",
	.summary = "Move this project, or the global choice, to the newest match",
	.details =
	        "Installs the newest release that the pin allows and this machine can run, and the newest of its libraries, and renews the lock if there is one. Outside a project, the global choice moves within its minor version, or within VERSION. The old toolkit stays installed.",
	.most = 1,
	.completes = ARGUMENTS_RELEASES,
	.installs_aside = true,
	.run = run,
};
