#include "commands/draft.h"

#include "base/fs.h"
#include "commands/installing.h"
#include "doctor/bypass.h"
#include "install/locking.h"
#include "project/workspace.h"
#include "select/selection.h"

bool draft_open(struct draft *draft, struct error *err)
{
	auto_workspace workspace = { 0 };
	auto_free char *found = project_search(PROJECT_FILE " " PROJECT_FILE_PLAIN, NULL, NULL);
	workspace_find(&workspace);
	auto_free char *dir = found ? path_parent(found) : xstrdup(workspace.project);
	draft->path = dir ? path_join(dir, PROJECT_FILE) : NULL;
	/* Other tools read .cuda-version, so its text moves to a file of our own before it gains a
	 * key. */
	draft->saved = found ? project_load(found, err) : xstrdup("");
	draft->text = xstrdup(draft->saved);
	return draft->text != NULL;
}

void draft_release(struct draft *draft)
{
	free(draft->path);
	free(draft->saved);
	free(draft->text);
	request_release(&draft->extra);
	recommendation_release(&draft->choice);
	needs_release(&draft->needs);
	strlist_release(&draft->hoped);
}

bool draft_change(struct draft *draft, const struct project_change *change, struct error *err)
{
	char *text = project_edit(str_or(draft->path, PROJECT_FILE), draft->text, change, err);
	if (text)
		str_replace(&draft->text, text);
	return text != NULL;
}

bool draft_has(const struct draft *draft, const char *key)
{
	auto_free char *value = project_value(draft->text, key);
	return value != NULL;
}

/* A file may call a part by its program or its key in a manifest. */
static bool names_part(const char *word, const char *part)
{
	auto_request request = { 0 };
	auto_error ignored = { 0 };
	return request_add_part(&request, word, &ignored) && strlist_has(&request.parts, part);
}

static void list_components(const struct draft *draft, struct strlist *words)
{
	auto_free char *value = project_value(draft->text, "components");
	strlist_words(words, value, ", \t");
}

bool draft_has_component(const struct draft *draft, const char *part)
{
	auto_strlist words = { 0 };
	list_components(draft, &words);
	strlist_each (word, &words)
		if (names_part(word, part))
			return true;
	return false;
}

bool draft_set_component(struct draft *draft, const char *part, bool wanted, struct error *err)
{
	auto_strlist words = { 0 };
	if (draft_has_component(draft, part) == wanted)
		return true;
	list_components(draft, &words);
	for (size_t i = words.count; i-- > 0;)
		if (names_part(words.items[i], part))
			strlist_remove(&words, i);
	if (wanted)
		strlist_add(&words, part);
	auto_free char *value = words.count ? strlist_join(&words, ", ") : NULL;
	return draft_change(draft, &(struct project_change){ "components", .value = value }, err);
}

static bool set(struct draft *draft, const char *key, const char *value, struct error *err)
{
	return draft_change(draft, &(struct project_change){ key, .value = value }, err);
}

bool draft_take_options(struct draft *draft, struct invocation *call, struct error *err)
{
	const struct request *extra = &draft->extra;
	if (!install_options_read(&draft->extra, call, err))
		return false;
	if (extra->own_gcc)
		settings_allow(&call->settings, SOURCE_GCC);
	auto_free char *gcc = xasprintf("%d", extra->gcc);
	if (extra->profile && !set(draft, "profile", profile_name(extra->profile), err))
		return false;
	if (extra->gcc && !set(draft, "gcc", gcc, err))
		return false;
	strlist_each (part, &extra->parts)
		if (!draft_set_component(draft, part, true, err))
			return false;
	array_each (library, &extra->libraries)
		if (!set(draft, library->name, library->version.text, err))
			return false;
	return true;
}

/* Leaves a lock that is current in args. If that is a new one, *text is what to save. */
static bool renew_lock(struct install_args *args, const struct settings *settings, char **text,
                       struct error *err)
{
	struct lockfile *lock = &args->lock;
	const struct request *request = &args->project.request;
	if (!lockfile_open(lock, &args->project, err))
		return false;
	if (lock->state == LOCK_NONE || request->version.kind != SPEC_RANGE ||
	    (lock->state == LOCK_CURRENT && lock->exact.gcc == request->gcc))
		return true;
	if (lockfile_holds(lock))
		lockfile_relax(lock, request);
	struct relocking how = { &args->project, lock, .source = args->source };
	*text = lock_replace(lock, settings, &how, err);
	return *text != NULL;
}

static void loosen(struct request *request, const struct strlist *hoped)
{
	strlist_each (part, hoped) {
		strlist_remove(&request->parts, (size_t)strlist_find(&request->parts, part));
		strlist_add(&request->hoped, part);
	}
}

static bool drop_absent(struct draft *draft, const struct toolkit *toolkit, struct error *err)
{
	auto_strlist titles = { 0 };
	strlist_each (part, &draft->hoped) {
		if (toolkit_has_part(toolkit, part))
			continue;
		strlist_add(&titles, part_title(part));
		if (!draft_set_component(draft, part, false, err))
			return false;
	}
	auto_free char *list = strlist_join(&titles, ", ");
	if (titles.count)
		report(REPORT_WARNING, "going on without %s, which the source lacks for CUDA %s",
		       list, toolkit->name);
	return true;
}

static bool save(const struct draft *draft, const char *lock_path, const char *lock_text,
                 struct error *err)
{
	auto_free char *here = getcwd(NULL, 0);
	const char *name = str_or(here ? path_within(draft->path, here) : NULL, draft->path);
	bool changed = !str_eq(draft->text, draft->saved);
	if (changed && !project_save(draft->path, draft->text, err))
		return false;
	if (lock_text && !fs_write_text(lock_path, lock_text, 0644, err))
		return false;
	if (changed || lock_text)
		report(REPORT_INFO, "%s %s%s", *draft->text ? "wrote" : "removed", name,
		       lock_text ? " and its lock" : "");
	else
		report(REPORT_INFO, "%s says so already", name);
	return true;
}

/* A file with no version adds to whichever toolkit applies. */
static bool take_version_in_use(struct install_args *args, const struct settings *settings,
                                struct error *err)
{
	auto_toolkit global = { 0 };
	if (args->project.request.version.kind != SPEC_NONE)
		return true;
	if (!global_read(&global, settings, "current", err))
		return false;
	auto_free char *name =
	        global.name ? identity_plain_name(&global.identity) : xstrdup("system");
	args->project.request.version = spec_of(name);
	return true;
}

static enum status install_text(struct draft *draft, struct invocation *call,
                                struct install_args *args, char **lock_text, struct error *err)
{
	auto_toolkit toolkit = { 0 };
	if (!project_parse(&args->project, draft->path, draft->text, err) ||
	    !renew_lock(args, &call->settings, lock_text, err) ||
	    !take_version_in_use(args, &call->settings, err) ||
	    !install_args_take_project(args, err))
		return STATUS_FAILED;
	struct request *request = &args->items[0];
	if (request->version.kind == SPEC_SYSTEM)
		return STATUS_DONE;
	if (!lockfile_holds(&args->lock))
		loosen(request, &draft->hoped);
	request_merge(request, &draft->extra);
	enum status status = install_all(call, args, &toolkit, err);
	if (status != STATUS_DONE || option(call, "dry-run"))
		return status;

	if (build_needs_cc(&toolkit, &args->project, &draft->needs.facts) &&
	    !draft_has(draft, "export_cc") && !draft_change(draft, &export_cc_change, err))
		return STATUS_FAILED;
	return status_of(drop_absent(draft, &toolkit, err));
}

static void show(const struct draft *draft)
{
	auto_strlist lines = { 0 };
	strlist_words(&lines, draft->text, "\r\n");
	report(REPORT_INFO, "would write %s:", draft->path);
	strlist_each (line, &lines)
		report(REPORT_DETAIL, "%s", line);
}

enum status draft_settle(struct draft *draft, struct invocation *call, struct error *err)
{
	auto_install_args args = { .source = source_option(call) };
	auto_free char *lock_text = NULL;
	enum status status =
	        *draft->text ? install_text(draft, call, &args, &lock_text, err) : STATUS_DONE;
	if (status != STATUS_DONE)
		return status;
	draft->installed = true;
	if (!option(call, "dry-run"))
		return status_of(save(draft, args.lock.path, lock_text, err));
	show(draft);
	return STATUS_DONE;
}
