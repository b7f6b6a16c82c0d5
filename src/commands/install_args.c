#include "commands/install_args.h"

#include "choose/automatic.h"
#include "machine/host.h"
#include "select/selection.h"
#include "source/file.h"
#include "source/table.h"

#include <unistd.h>

bool project_required(struct project *project, const char *command, struct error *err)
{
	if (!project_find(project, NULL, err))
		return false;
	if (project->request.version.kind != SPEC_NONE)
		return true;
	error_set(err, "'%s' needs a version, and no project file sets one here", command);
	if (str_eq(command, "install"))
		error_hint(
		        err,
		        "name one, as in 'cudaenv install 12.4'; 'auto' is the newest that suits this machine");
	else
		error_hint(err, "run 'cudaenv local VERSION' in the project");
	return error_as(err, ERROR_USAGE);
}

static bool take_addition(struct request *request, const char *word, struct error *err)
{
	if (strchr(word, '/') || str_matches("*.tar *.tar.* *.tgz *.txz", word))
		return library_file_request(request, word, err);
	auto_free char *name = str_lower(xstrndup(word, strcspn(word, "@=")));
	const char *version = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
	if (str_eq(name, "gcc")) {
		request->own_gcc = true;
		return !version || gcc_major_parse(version, &request->gcc, err);
	}
	if (is_library(name))
		return request_add_library(request, name, version ? version : "latest", err) !=
		       NULL;
	if (!version)
		return request_add_part(request, name, err);
	error_set(err, "'%s' is no library with versions of its own", name);
	error_hint(
	        err,
	        "those are cudnn, nccl, cutensor, cusparselt, cudss and nvcomp; a component goes by its name alone");
	return error_as(err, ERROR_USAGE);
}

bool install_options_read(struct request *extra, const struct invocation *call, struct error *err)
{
	auto_strlist words = { 0 };
	auto_strlist additions = { 0 };
	option_list(call, "with", &words);
	/* The comma of a range, as in cudnn@>=8,<9, separates nothing. */
	strlist_each (word, &words) {
		char **last = additions.count ? &additions.items[additions.count - 1] : NULL;
		if (last && strchr("<>=!", *word))
			str_replace(last, xasprintf("%s,%s", *last, word));
		else
			strlist_add(&additions, word);
	}
	strlist_each (word, &additions)
		if (!take_addition(extra, word, err))
			return false;
	return !option(call, "profile") || request_set_profile(extra, option(call, "profile"), err);
}

/* "12.4.1+cudnn8.9.7", as 'versions' lists it, asks for that release with that library. */
static bool read_version(struct request *request, const char *text, struct error *err)
{
	struct identity identity = identity_of(text);
	auto_free char *plain = identity_plain_name(&identity);
	if (!spec_parse(plain, &request->version, err))
		return false;
	array_each (library, &identity) {
		auto_free char *version = version_text(library->version, VERSION_PARTS);
		if (!is_library(library->name)) {
			error_set(err, "'%s' in '%s' is no library", library->name, text);
			return error_as(err, ERROR_USAGE);
		}
		if (!request_add_library(request, library->name, str_or(version, "latest"), err))
			return false;
	}
	return true;
}

static bool settle_version(struct request *request, const struct settings *settings,
                           enum source_id only, struct error *err)
{
	if (request->version.kind == SPEC_SYSTEM) {
		error_set(err, "'system' is whatever this machine has, and cannot be installed");
		error_hint(err, "name a release, as in 'cudaenv install 12.4'");
		return error_as(err, ERROR_USAGE);
	}
	if (request->version.kind != SPEC_AUTO)
		return true;
	auto_source_query query = { .settings = settings, .platform = host_platform(settings) };

	auto_strlist releases = { 0 };
	enum source_id answered = SOURCE_NONE;
	if (!sources_releases(&query, sources_chosen(settings, only), &releases, &answered, err) ||
	    !automatic_release(settings, &releases, &request->version, err))
		return false;
	report(REPORT_INFO, "CUDA %s is the best release for this machine that %s has",
	       request->version.text, source_name(answered));
	return true;
}

static bool check_lock_is_current(const struct lockfile *lock, struct error *err)
{
	if (lock->state == LOCK_CURRENT)
		return true;
	if (lock->state == LOCK_NONE)
		error_set(err, "--locked was given, but there is no '%s'", lock->path);
	else
		error_set(err, "'%s' is stale: the project file has changed since", lock->path);
	return error_hint(err, "run 'cudaenv lock'");
}

bool install_args_take_project(struct install_args *args, struct error *err)
{
	struct request *request = array_push(args);
	const struct spec *pinned = &args->project.request.version;
	if (pinned->kind == SPEC_NAME && !read_version(request, pinned->text, err))
		return false;
	struct spec plain = request->version;
	request_merge(request, &args->project.request);
	if (pinned->kind == SPEC_NAME)
		request->version = plain;
	if (lockfile_holds(&args->lock))
		request_merge(request, &args->lock.exact);
	return true;
}

static bool read_project(struct install_args *args, const char *command, bool locked,
                         struct error *err)
{
	if (!project_required(&args->project, command, err) ||
	    !lockfile_open(&args->lock, &args->project, err) ||
	    (locked && !check_lock_is_current(&args->lock, err)))
		return false;
	lockfile_warn_if_stale(&args->lock);
	return install_args_take_project(args, err);
}

/* '--with cupti' alone adds to the toolkit in use. */
static bool read_current(struct install_args *args, const struct invocation *call)
{
	auto_selection selection = { 0 };
	auto_error ignored = { 0 };
	report_listen(NULL);
	bool found = selection_make(&selection, &call->settings, NULL, &ignored) &&
	             selection.toolkit.name && selection.origin != ORIGIN_PROJECT;
	ui_start();
	return found && read_version(array_push(args), selection.toolkit.name, &ignored);
}

bool install_args_read(struct install_args *args, struct invocation *call, bool locked,
                       struct error *err)
{
	auto_request extra = { 0 };
	if (!install_options_read(&extra, call, err))
		return false;
	args->source = source_option(call);
	if (extra.own_gcc)
		settings_allow(&call->settings, SOURCE_GCC);
	bool adds = extra.profile || extra.parts.count || extra.libraries.count;
	if (locked &&
	    (call->arguments.count || adds || option(call, "source") || option(call, "runfile")))
		return bad_usage(call, err,
		                 "--locked installs what the lock says, and nothing else");

	strlist_each (text, &call->arguments)
		if (!read_version(array_push(args), text, err))
			return false;
	if (!args->count && option(call, "runfile"))
		*array_push(args) = (struct request){ 0 };
	if (!args->count && !(option(call, "with") && read_current(args, call)) &&
	    !read_project(args, call->command->name, locked, err))
		return false;
	if (args->source)
		lockfile_release(&args->lock); /* It still chose the release. */
	array_each (request, args) {
		request_merge(request, &extra);
		if (!settle_version(request, &call->settings, args->source, err))
			return false;
		if (adds && lockfile_holds(&args->lock))
			lockfile_relax(&args->lock, request);
	}
	return true;
}

struct goal install_args_goal(const struct install_args *args, const struct request *request)
{
	return (struct goal){ .request = request,
		              .source = args->source,
		              .lock = lockfile_holds(&args->lock) ? &args->lock : NULL,
		              .any_match = args->project.path && !args->wants_newest };
}

enum source_id source_option(struct invocation *call)
{
	enum source_id source = source_listed(option(call, "source"));
	settings_allow(&call->settings, source);
	return source;
}

void install_args_release(struct install_args *args)
{
	array_each (request, args)
		request_release(request);
	free(args->items);
	project_release(&args->project);
	lockfile_release(&args->lock);
}
