#include "choose/offer.h"

#include "base/report.h"
#include "choose/fit.h"
#include "machine/host.h"
#include "source/table.h"

static bool lacks_a_fit(const struct recommendation *ideal, enum source_id source,
                        const struct strlist *offered, struct error *err)
{
	error_set(err, "the project needs CUDA %s (%s), and none that %s has will do",
	          ideal->version, ideal->decider, source_name(source));
	error_hint(
	        err,
	        "it has %s to %s; use a mirror that has more, or 'cudaenv install --runfile FILE'",
	        offered->items[0], offered->items[offered->count - 1]);
	return error_as(err, ERROR_ABSENT);
}

struct market {
	const struct needs *needs;
	const struct recommendation *ideal;
	struct source_query query;
	struct source_list sources;
};

static bool has_wanted_parts(struct market *market, enum source_id source, const char *release)
{
	auto_wants wants = { 0 };
	auto_request request = { .version = spec_of(release), .profile = PROFILE_MINIMAL };
	auto_recipe recipe = { 0 };
	auto_error why = { 0 };
	wants_list(&wants, market->needs, version_of(release));
	array_each (want, &wants)
		if (!want->from_wheel && !want->needed_by && !is_library(want->name))
			strlist_add(&request.parts, want->name);
	/* Asking conda takes seconds, and it has every part of what it lists. */
	return !request.parts.count || source == SOURCE_CONDA ||
	       sources_toolkit(&market->query, sources_chosen(market->query.settings, source),
	                       &request, &recipe, &why) ||
	       why.kind != ERROR_ABSENT;
}

/* A mirror may have only some parts of a release. Whether one is left that fits. */
static bool drop_partial(struct market *market, enum source_id source, struct strlist *offered)
{
	for (const char *best; (best = fit_choose(market->needs, ALL_CONSTRAINTS, offered));) {
		if (has_wanted_parts(market, source, best))
			return true;
		strlist_remove(offered, (size_t)strlist_find(offered, best));
	}
	return false;
}

/* Adds the releases of the first source that has a fit with all its parts, else of the first with a
 * fit. */
static bool add_offered(struct strlist *releases, struct market *market, bool *passed_over,
                        struct error *err)
{
	auto_strlist partial = { 0 };
	for (size_t i = 0; i < market->sources.count; i++) {
		auto_strlist offered = { 0 };
		enum source_id source = market->sources.items[i];
		auto_error why = { 0 };
		bool had_partial = partial.count > 0;
		if (sources_releases(&market->query, sources_chosen(market->query.settings, source),
		                     &offered, &source, &why)) {
			lacks_a_fit(market->ideal, source, &offered, &why);
			if (!partial.count && fit_choose(market->needs, ALL_CONSTRAINTS, &offered))
				strlist_merge(&partial, &offered);
			if (drop_partial(market, source, &offered)) {
				*passed_over = had_partial;
				strlist_merge(releases, &offered);
				error_release(err);
				return true;
			}
		}
		/* What a source lacks says more than that another cannot be reached. */
		if (!err->message || why.kind != ERROR_UNREACHABLE)
			error_move(err, &why);
		if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_ABSENT)
			return false;
	}
	strlist_merge(releases, &partial);
	if (partial.count)
		error_release(err);
	return partial.count > 0;
}

bool recommend_on_offer(struct recommendation *result, const struct needs *needs,
                        const struct settings *settings, enum source_id only, struct error *err)
{
	auto_recommendation ideal = { 0 };
	auto_strlist releases = { 0 };
	recommend(&ideal, needs, settings, NULL);
	if (!ideal.version) {
		error_set(err, "%s", ideal.problem);
		return error_hint(err, "%s", ideal.change);
	}
	releases_at_hand(needs, &releases);
	struct version here = version_of(fit_choose(needs, ALL_CONSTRAINTS, &releases));
	if (version_begins(here, version_of(ideal.version))) {
		recommend(result, needs, settings, NULL);
		return true;
	}

	struct market market = { needs,
		                 &ideal,
		                 { .settings = settings, .platform = host_platform(settings) },
		                 sources_chosen(settings, only) };
	bool offered = add_offered(&releases, &market, &result->needs_later_source, err);
	source_query_release(&market.query);
	if (!offered) {
		if (!here.count)
			return false;
		report(REPORT_NOTE, "%s; choosing among the toolkits that are here", err->message);
		error_release(err);
	}
	recommend(result, needs, settings, &releases);
	return true;
}
