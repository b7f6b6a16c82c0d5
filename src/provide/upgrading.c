#include "provide/upgrading.h"

#include "base/report.h"
#include "machine/host.h"
#include "machine/releases.h"
#include "provide/transaction.h"

void upgrade_release(struct upgrade *upgrade)
{
	free(upgrade->from);
	free(upgrade->to);
}

/* The newest match that this machine can run, as an exact version. */
static bool newest_match(struct spec *newest, const struct spec *wanted, struct context *context,
                         enum source_id only, struct error *err)
{
	const struct settings *settings = context->settings;
	auto_source_query query = { .settings = settings, .platform = host_platform(settings) };
	auto_strlist offered = { 0 };
	auto_strlist matches = { 0 };
	enum source_id source = SOURCE_NONE;
	if (!sources_releases(&query, sources_chosen(settings, only), &offered, &source, err))
		return false;
	strlist_each (release, &offered)
		if (spec_matches(wanted, version_of(release)))
			strlist_add(&matches, release);
	if (!matches.count)
		return source_lacks(source_name(source), "CUDA", wanted, &offered, err);
	*newest = spec_of(str_or(release_best(&matches, context_driver(context)),
	                         matches.items[matches.count - 1]));
	return true;
}

/* Never backwards, though the source has nothing as new. */
static bool choose_release(struct request *request, const struct toolkit *now,
                           struct context *context, enum source_id only, struct error *err)
{
	struct spec newest;
	if (!newest_match(&newest, &request->version, context, only, err))
		return false;
	bool is_behind = now->name && spec_matches(&request->version, now->version) &&
	                 version_compare(version_of(newest.text), now->version) < 0;
	request->version = is_behind ? spec_of(now->identity.base) : newest;
	return true;
}

/* What the pin chooses now. It may well be missing, and the transaction names a damaged lock. */
static void select_pinned(struct selection *now, struct context *context, const struct project *pin)
{
	auto_error unmet = { 0 };
	const struct listener *listener = report_listen(NULL);
	project_copy(&now->project, pin);
	selection_resolve(now, context->settings, ORIGIN_PROJECT, &pin->request.version, &unmet);
	report_listen(listener);
}

static bool upgrade_project(struct upgrade *upgrade, struct context *context,
                            const struct project *pin, const char *within, struct error *err)
{
	if (pin->request.version.kind != SPEC_RANGE || within) {
		error_set(err, "%s pins %s, and 'upgrade' stays within a pin that is a version",
		          pin->path, pin->request.version.text);
		return error_hint(err, "to change the pin, run 'cudaenv add version=%s'",
		                  str_or(within, "latest"));
	}
	auto_selection now = { 0 };
	auto_transaction transaction = { .relock = RELOCK_UPGRADE };
	select_pinned(&now, context, pin);
	bool locked = now.lock.state != LOCK_NONE;
	upgrade->from = xstrdup(now.toolkit.name || !locked ? now.toolkit.name
	                                                    : now.lock.exact.version.text);
	transaction.extra.version = pin->request.version;
	if (!locked && pin->request.profile == PROFILE_UNSET)
		transaction.extra.profile = now.toolkit.record.profile;
	if (!choose_release(&transaction.extra, &now.toolkit, context, now.lock.source, err) ||
	    !draft_open_file(&transaction.draft, pin->path, err) ||
	    !transaction_run(&transaction, context, err))
		return false;
	upgrade->to = xstrdup(transaction.toolkit.name);
	return true;
}

/* The same toolkit again: its parts, and its libraries in their major versions. */
static void ask_like(struct request *request, const struct toolkit *toolkit)
{
	request->profile = toolkit->record.profile;
	strlist_each (part, &toolkit->record.parts)
		if (part_named(part) && !request_wants_part(request, part))
			strlist_add(&request->optional_parts, part);
	array_each (library, &toolkit->identity) {
		auto_free char *major = version_text(library->version, 1);
		request_put_library(request, library->name, spec_of(major));
	}
}

static bool upgrade_global(struct upgrade *upgrade, struct context *context, const char *within,
                           struct error *err)
{
	auto_toolkit now = { 0 };
	auto_toolkit toolkit = { 0 };
	auto_order order = { 0 };
	if (!global_read(&now, context->settings, "current", err))
		return false;
	if (!now.name || !identity_is_release(&now.identity)) {
		error_set(
		        err,
		        "neither a project nor the global choice names a release that cudaenv installed");
		return error_hint(err, "run 'cudaenv global --install auto'");
	}
	auto_free char *minor = version_text(now.version, 2);
	struct request *request = array_push(&order);
	if (!spec_parse(str_or(within, minor), &request->version, err) ||
	    !choose_release(request, &now, context, SOURCE_NONE, err))
		return false;
	ask_like(request, &now);
	if (!install_all(context, &order, &(struct install_options){ 0 }, &toolkit, err))
		return false;
	upgrade->from = xstrdup(now.name);
	upgrade->to = xstrdup(toolkit.name);
	return str_eq(now.name, toolkit.name) || global_write(context->settings, &toolkit, err);
}

bool upgrade_here(struct upgrade *upgrade, struct context *context, const char *within,
                  struct error *err)
{
	const struct project *pin = context_pin(context, err);
	if (!pin)
		return false;
	upgrade->of_project = pin->request.version.kind != SPEC_NONE;
	return upgrade->of_project ? upgrade_project(upgrade, context, pin, within, err)
	                           : upgrade_global(upgrade, context, within, err);
}
