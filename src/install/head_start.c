#include "install/head_start.h"

#include "base/fs.h"
#include "base/report.h"
#include "check/validate.h"
#include "machine/host.h"
#include "select/catalog.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
	/* Less than this arrives before the child could gain anything. */
	LEAST_LIBRARY_BYTES = 20 * 1000 * 1000
};

/* A plan's components in two groups, with the bytes of each that are not stored yet. */
struct groups {
	struct components compiler, libraries;
	uint64_t compiler_bytes, library_bytes;
	bool lacks_digest; /* so a component that was fetched could not be found again */
};

static void groups_release(struct groups *groups)
{
	components_release(&groups->compiler);
	components_release(&groups->libraries);
}

static void groups_make(struct groups *groups, const struct plan *plan,
                        const struct settings *settings)
{
	array_each (component, &plan->recipe.record.components) {
		const struct part *part = part_named(str_or(component->part, ""));
		auto_free char *stored = store_find(settings, component->sha256);
		uint64_t bytes = stored ? 0 : component->size;
		if (part && part_profile(part) == PROFILE_MINIMAL) {
			components_add(&groups->compiler, component);
			groups->compiler_bytes += bytes;
		} else {
			components_add(&groups->libraries, component);
			groups->library_bytes += bytes;
		}
		groups->lacks_digest = groups->lacks_digest || !component->sha256;
	}
}

static bool is_worth_it(const struct groups *groups, const struct plan *plan,
                        const struct settings *settings)
{
	auto_free char *name = identity_plain_name(&plan->recipe.identity);
	auto_free char *home = xasprintf("%s/versions/%s", settings->root, name);
	/* A toolkit that is there may have files of the user's, which the child would not see. */
	return !path_is_taken(home) && !plan->recipe.record.origin &&
	       platform_is_native(plan->recipe.record.platform) && groups->compiler.count &&
	       !groups->lacks_digest && groups->library_bytes >= LEAST_LIBRARY_BYTES &&
	       groups->library_bytes >= groups->compiler_bytes;
}

/* The child's work. The scratch root takes its files from the real one, as from a shared root. */
static bool compile_in_scratch(const struct head_start *head_start, struct store *store,
                               const struct plan *plan, struct components *compiler, char *scratch)
{
	auto_error err = { 0 };
	struct settings settings = *store->settings;
	auto_strlist shared = { 0 };
	strlist_add(&shared, settings.root);
	strlist_merge(&shared, &settings.shared_roots);
	settings.shared_roots = shared;
	settings.root = scratch;

	struct recipe recipe = { .identity = plan->recipe.identity, .record = plan->recipe.record };
	recipe.record.components = *compiler;
	auto_free char *name = recipe_name(&recipe);
	auto_store scratch_store = { 0 };
	auto_toolkit twin = { 0 };
	struct toolkit_use use = { &settings, &twin, head_start->project,
		                   .base = head_start->base };
	if (!sources_fetch(store, compiler, false, &err) ||
	    !store_open(&scratch_store, &settings, "an install", &err))
		return false;
	scratch_store.is_scratch = true;
	return sources_compose(&scratch_store, &recipe, false, &err) &&
	       toolkit_open(&twin, scratch, name) && precompile(&use, scratch);
}

/* The child is silent, so the libraries' progress is scaled up to stand for the whole download. */
static const struct listener *outer_listener;
static uint64_t unreported_bytes;

static void report_scaled_progress(const struct progress *progress)
{
	struct progress scaled = *progress;
	if (progress->total && unreported_bytes) {
		double share = (double)progress->unpacked / (double)progress->total;
		scaled.unpacked += (uint64_t)(share * (double)unreported_bytes);
		scaled.total += unreported_bytes;
	}
	if (progress->finished)
		unreported_bytes = 0;
	outer_listener->progress(&scaled);
}

static bool fetch_libraries(struct store *store, struct groups *groups, struct error *err)
{
	struct listener scaling = { 0 };
	outer_listener = report_listen(NULL);
	unreported_bytes = groups->compiler_bytes;
	if (outer_listener && outer_listener->progress) {
		scaling = *outer_listener;
		scaling.progress = report_scaled_progress;
	}
	report_listen(scaling.progress ? &scaling : outer_listener);
	bool fetched = sources_fetch(store, &groups->libraries, false, err);
	report_listen(outer_listener);
	return fetched;
}

static bool fetch_side_by_side(struct head_start *head_start, struct store *store,
                               const struct plan *plan, struct groups *groups, struct error *err)
{
	auto_free char *scratch = store_stage(store);
	signal(SIGCHLD, SIG_DFL); /* If it was ignored, the child's status would be lost. */
	pid_t child = fork();
	if (child < 0)
		return true;
	if (child == 0) {
		signal(SIGTERM, SIG_DFL);
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		report_listen(NULL);
		_exit(!compile_in_scratch(head_start, store, plan, &groups->compiler, scratch));
	}
	bool fetched = fetch_libraries(store, groups, err);
	if (!fetched)
		kill(child, SIGTERM);
	int status = -1;
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	if (status == 0)
		precompiled_read(&head_start->result, scratch);
	return fetched;
}

bool head_start_fetch(struct head_start *head_start, struct store *store, struct plan *plan,
                      struct error *err)
{
	CLEANUP(groups_release) struct groups groups = { 0 };
	groups_make(&groups, plan, store->settings);
	if (is_worth_it(&groups, plan, store->settings) &&
	    !fetch_side_by_side(head_start, store, plan, &groups, err))
		return false;
	return sources_fetch(store, &plan->recipe.record.components, false, err);
}

void head_start_release(struct head_start *head_start)
{
	strbuf_release(&head_start->result.conditions);
	strbuf_release(&head_start->result.object);
}
