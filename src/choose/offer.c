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

/* Adds the releases of the first source that has a fit. */
static bool add_offered(struct strlist *releases, const struct needs *needs,
                        const struct recommendation *ideal, struct source_query *query,
                        struct source_list sources, struct error *err)
{
	for (size_t i = 0; i < sources.count; i++) {
		auto_strlist offered = { 0 };
		enum source_id source = sources.items[i];
		auto_error why = { 0 };
		if (sources_releases(query, sources_chosen(query->settings, source), &offered,
		                     &source, &why)) {
			if (fit_choose(needs, ALL_CONSTRAINTS, &offered)) {
				strlist_merge(releases, &offered);
				error_release(err);
				return true;
			}
			lacks_a_fit(ideal, source, &offered, &why);
		}
		/* What a source lacks says more than that another cannot be reached. */
		if (!err->message || why.kind != ERROR_UNREACHABLE)
			error_move(err, &why);
		if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_ABSENT)
			return false;
	}
	return false;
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

	auto_source_query query = { .settings = settings, .platform = host_platform(settings) };
	if (!add_offered(&releases, needs, &ideal, &query, sources_chosen(settings, only), err)) {
		if (!here.count)
			return false;
		report(REPORT_NOTE, "%s; choosing among the toolkits that are here", err->message);
		error_release(err);
	}
	recommend(result, needs, settings, &releases);
	return true;
}
