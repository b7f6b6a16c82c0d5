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

/* A search of the sources for a release that meets the needs. */
struct offer_search {
	const struct needs *needs;
	const struct recommendation *ideal;
	struct source_query query;
	struct source_list sources;
	/* The oldest major version that was passed over because its libraries would not load on
	 * this system, or 0. */
	unsigned oldest_unloadable;
	bool passed_over_partial; /* as in struct recommendation */
	/* Releases at hand that lack a wanted part, which the source that they came from lacks too.
	 */
	struct strlist stunted;
};

static void offer_search_release(struct offer_search *search)
{
	source_query_release(&search->query);
	strlist_release(&search->stunted);
}

static bool has_library(struct offer_search *search, const char *name, struct version release)
{
	auto_components found = { 0 };
	/* Any other failure is met again, and reported, when the library is installed. */
	auto_error why = { 0 };
	struct wanted_library latest = { name, .version = spec_of("latest") };
	return sources_library(&search->query, search->sources, &latest, release, &found, &why) ||
	       why.kind != ERROR_ABSENT;
}

/* Libraries follow a new major version of CUDA late. libraries_load() asks for the others. */
static bool has_wanted_libraries(struct offer_search *search, const struct wants *wants,
                                 struct version release)
{
	array_each (want, wants) {
		bool is_fetched =
		        !want->is_lent && is_library(want->name) && library_named(want->name)->ask;
		if (is_fetched && !library_named(want->name)->rebuilt &&
		    !has_library(search, want->name, release))
			return false;
	}
	return true;
}

static bool has_wanted_parts(struct offer_search *search, enum source_id source,
                             const struct wants *wants, const char *release)
{
	/* Asking conda takes seconds, and it has every part of what it lists. */
	if (source == SOURCE_CONDA)
		return true;
	if (!has_wanted_libraries(search, wants, version_of(release)))
		return false;
	auto_request request = { .version = spec_of(release), .profile = PROFILE_MINIMAL };
	auto_recipe recipe = { 0 };
	/* Any other failure is met again, and reported, when the release is installed. */
	auto_error why = { 0 };
	array_each (want, wants)
		if (!want->is_lent && !want->needed_by && !is_library(want->name))
			strlist_add(&request.parts, want->name);
	return !request.parts.count ||
	       sources_toolkit(&search->query, sources_chosen(search->query.settings, source),
	                       &request, &recipe, &why) ||
	       why.kind != ERROR_ABSENT;
}

/* Whether further parts would come from the source that it came from. */
static bool is_extensible(const struct settings *settings, const struct toolkit *toolkit)
{
	return identity_is_release(&toolkit->identity) &&
	       settings_allows(settings, toolkit->record.source);
}

static void find_stunted(struct offer_search *search)
{
	const struct listener *listener = report_listen(NULL);
	array_each (toolkit, &search->needs->at_hand) {
		auto_wants wants = { 0 };
		auto_free char *release = version_text(toolkit->version, VERSION_PARTS);
		bool lacks_one = false;
		wants_list(&wants, search->needs, toolkit->version);
		array_each (want, &wants)
			if (!toolkit_has_part_or_library(toolkit, want->name))
				lacks_one = true;
		if (lacks_one && is_extensible(search->query.settings, toolkit) &&
		    !has_wanted_parts(search, toolkit->record.source, &wants, release))
			strlist_add(&search->stunted, release);
	}
	report_listen(listener);
}

/* conda-forge compiles some libraries itself, and for the newest CUDA with a gcc that this system
 * may lack. */
static bool libraries_load(struct offer_search *search, const struct wants *wants,
                           struct version release)
{
	array_each (want, wants)
		if (!want->is_lent && is_library(want->name) &&
		    library_named(want->name)->rebuilt && !has_library(search, want->name, release))
			return false;
	return true;
}

/* Whether the best of these keeps each likely limit that the ideal release keeps, and is PyTorch's
 * own release if the ideal one is. */
static bool is_as_likely(const struct offer_search *search, const struct strlist *offered)
{
	struct version best = version_of(fit_choose(search->needs, ALL_CONSTRAINTS, offered));
	struct version torch = search->needs->frameworks.of[FRAMEWORK_TORCH].cuda;
	if (torch.count && version_begins(version_of(search->ideal->version), torch) &&
	    !version_begins(best, torch))
		return false;
	return best.count &&
	       fit_keeps_limits(search->needs, best, version_of(search->ideal->version));
}

static void drop_beginning_with(struct strlist *releases, struct version start)
{
	for (size_t i = releases->count; i-- > 0;)
		if (version_begins(version_of(releases->items[i]), start))
			strlist_remove(releases, i);
}

/* A mirror may have only some parts of a release. Whether one is left that is as good as `partial`.
 */
static bool drop_partial(struct offer_search *search, enum source_id source,
                         struct strlist *offered, struct version partial)
{
	for (const char *best; (best = fit_choose(search->needs, ALL_CONSTRAINTS, offered));) {
		struct version release = version_of(best);
		auto_wants wants = { 0 };
		if (!fit_keeps_limits(search->needs, release, partial))
			return false;
		wants_list(&wants, search->needs, release);
		const struct listener *listener = report_listen(NULL);
		bool has_parts = !strlist_has(&search->stunted, best) &&
		                 has_wanted_parts(search, source, &wants, best);
		bool loads = !has_parts || libraries_load(search, &wants, release);
		report_listen(listener);
		if (has_parts && loads)
			return true;
		search->passed_over_partial = true;
		if (!loads)
			search->oldest_unloadable = release.part[0];
		release.count = loads ? release.count : 1;
		drop_beginning_with(offered, release);
	}
	return false;
}

/* Adds the releases of the first source that has a fit with all its parts, else of the first with a
 * fit. */
static bool add_offered(struct strlist *releases, struct offer_search *search, bool *passed_over,
                        struct error *err)
{
	auto_strlist partial = { 0 };
	for (size_t i = 0; i < search->sources.count; i++) {
		auto_strlist offered = { 0 };
		enum source_id source = search->sources.items[i];
		auto_error why = { 0 };
		if (sources_releases(&search->query, sources_chosen(search->query.settings, source),
		                     &offered, &source, &why)) {
			lacks_a_fit(search->ideal, source, &offered, &why);
			bool is_likely = is_as_likely(search, &offered);
			if (is_likely && !is_as_likely(search, &partial))
				strlist_release(&partial);
			bool had_partial = partial.count > 0;
			if (!partial.count && fit_choose(search->needs, ALL_CONSTRAINTS, &offered))
				strlist_merge(&partial, &offered);
			if (is_likely &&
			    drop_partial(search, source, &offered,
			                 version_of(fit_choose(search->needs, ALL_CONSTRAINTS,
			                                       &partial)))) {
				*passed_over = had_partial;
				strlist_each (release, &search->stunted)
					drop_beginning_with(releases, version_of(release));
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
	/* A package often needs less than the gcc that built it, and an older one needs the least.
	 */
	for (size_t i = search->oldest_unloadable ? partial.count : 0; i-- > 0;)
		if (version_of(partial.items[i]).part[0] > search->oldest_unloadable)
			strlist_remove(&partial, i);
	search->passed_over_partial = false;
	strlist_merge(releases, &partial);
	if (partial.count)
		error_release(err);
	return partial.count > 0;
}

static bool offers_parts(const struct settings *settings, enum source_id source,
                         const char *release, const struct strlist *parts)
{
	CLEANUP(offer_search_release)
	struct offer_search search = { .query = { .settings = settings,
		                                  .platform = host_platform(settings) },
		                       .sources = settings->sources };
	auto_wants wants = { 0 };
	strlist_each (part, parts)
		array_push(&wants)->name = part;
	return has_wanted_parts(&search, source, &wants, release);
}

bool source_has_parts(const struct settings *settings, const struct toolkit *toolkit,
                      const struct strlist *parts)
{
	auto_free char *release = version_text(toolkit->version, VERSION_PARTS);
	return !is_extensible(settings, toolkit) ||
	       offers_parts(settings, toolkit->record.source, release, parts);
}

bool release_has_parts(const struct settings *settings, const char *release,
                       const struct strlist *parts)
{
	auto_toolkit installed = { 0 };
	struct request request = { .version = spec_of(release), .profile = PROFILE_MINIMAL };
	if (toolkit_find(&installed, settings, &request) && is_extensible(settings, &installed))
		return source_has_parts(settings, &installed, parts);
	return offers_parts(settings, SOURCE_NONE, release, parts);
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
	const char *best_here = fit_choose(needs, ALL_CONSTRAINTS, &releases);
	struct version here = version_of(best_here);
	CLEANUP(offer_search_release)
	struct offer_search search = { needs,
		                       &ideal,
		                       { .settings = settings,
		                         .platform = host_platform(settings),
		                         .only_what_loads = true },
		                       .sources = sources_chosen(settings, only) };
	find_stunted(&search);
	if (version_begins(here, version_of(ideal.version)) &&
	    !strlist_has(&search.stunted, best_here)) {
		recommend(result, needs, settings, NULL);
		return true;
	}
	bool offered = add_offered(&releases, &search, &result->needs_later_source, err);
	result->passed_over_partial = search.passed_over_partial;
	if (offered && search.oldest_unloadable)
		report(REPORT_NOTE,
		       "preferring an older CUDA, since the project's libraries for newer ones were built for a newer system");
	if (!offered) {
		if (!here.count)
			return false;
		report(REPORT_NOTE, "%s; choosing among the toolkits that are here", err->message);
		error_release(err);
	}
	recommend(result, needs, settings, &releases);
	return true;
}
