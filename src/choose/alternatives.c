#include "choose/alternatives.h"

#include "base/report.h"
#include "choose/fit.h"
#include "choose/recommend.h"
#include "machine/host.h"
#include "source/table.h"

enum {
	MOST_FETCHED = 3
};

void alternatives_begin(struct alternatives *others, struct context *context, struct version failed,
                        const struct strlist *passed_over, bool retargets)
{
	*others = (struct alternatives){ context, .failed = failed, .retargets = retargets };
	needs_gather_here(&others->needs, context);
	strlist_merge(&others->passed_over, passed_over);
	if (!others->needs.at_hand.count)
		toolkits_list(&others->needs.at_hand, context->settings);
}

void alternatives_release(struct alternatives *others)
{
	needs_release(&others->needs);
	strlist_release(&others->passed_over);
}

/* It is judged as if the source were known to need just this release. */
static bool suits(const struct alternatives *others, const char *release)
{
	auto_strlist one = { 0 };
	struct limit only = { .allowed = spec_of(release), .is_likely = others->retargets };
	struct needs needs = others->needs;
	needs.seen = (struct limits){ &only, 1 };
	strlist_add(&one, release);
	return fit_choose(&needs, ALL_CONSTRAINTS, &one) != NULL;
}

static void keep_suitable(const struct alternatives *others, struct strlist *releases)
{
	for (size_t i = releases->count; i-- > 0;) {
		auto_free char *minor = version_text(version_of(releases->items[i]), 2);
		if (strlist_has(&others->passed_over, minor) || !suits(others, releases->items[i]))
			strlist_remove(releases, i);
	}
}

/* NULL if none is within the range. One that the driver supports in full comes before a newer one.
 */
static const char *newest_within(const struct alternatives *others, const struct strlist *releases,
                                 const char *range)
{
	struct spec within = spec_of(range);
	auto_free char *cuda = version_text(others->needs.driver.cuda, 2);
	auto_free char *text = xasprintf("<=%s", cuda);
	struct spec supported = spec_of(text);
	const char *best = NULL;
	strlist_each (release, releases) {
		struct version version = version_of(release);
		if (*cuda && spec_matches(&within, version) && spec_matches(&supported, version) &&
		    version_compare(version, version_of(best)) > 0)
			best = release;
	}
	return best ? best : spec_newest(&within, releases);
}

/* Hands out the newest of the releases within the range; false if there is none. */
static bool take_newest(struct alternatives *others, struct strlist *releases, const char *range,
                        struct strlist *minors)
{
	keep_suitable(others, releases);
	const char *newest = newest_within(others, releases, range);
	if (!newest)
		return false;
	strlist_take(minors, version_text(version_of(newest), 2));
	strlist_add(&others->passed_over, minors->items[minors->count - 1]);
	return true;
}

void alternatives_installed(struct alternatives *others, const struct request *parts,
                            struct strlist *minors)
{
	auto_strlist releases = { 0 };
	array_each (toolkit, &others->needs.at_hand)
		if (wants_can_be_met_by(&others->needs, toolkit) &&
		    (!parts || toolkit_has_parts(toolkit, parts)))
			strlist_take(&releases, version_text(toolkit->version, VERSION_PARTS));
	while (take_newest(others, &releases, ">=1", minors))
		continue;
}

/* Most code that fails is older than the toolkit, and most changes come with a major version. */
static void take_likeliest(struct alternatives *others, struct strlist *releases,
                           struct strlist *minors)
{
	unsigned major = others->failed.part[0];
	auto_free char *own = version_text(others->failed, 2);
	auto_strlist ranges = { 0 };
	strlist_addf(&ranges, "%u", major - 1);
	strlist_addf(&ranges, ">%s", own);
	strlist_addf(&ranges, "<%u", major - 1);
	strlist_addf(&ranges, ">=%u.0,<%u.%u", major, major, (others->failed.part[1] + 1) / 2);
	strlist_addf(&ranges, "<%s", own);
	strlist_each (range, &ranges)
		if (minors->count < MOST_FETCHED)
			take_newest(others, releases, range, minors);
}

/* A later source is asked only if the earlier ones have too few releases. */
void alternatives_to_fetch(struct alternatives *others, struct strlist *minors)
{
	const struct settings *settings = others->context->settings;
	auto_source_query query = { .settings = settings, .platform = host_platform(settings) };
	for (size_t i = 0; i < settings->sources.count && minors->count < MOST_FETCHED; i++) {
		struct source_list source = sources_chosen(settings, settings->sources.items[i]);
		auto_strlist releases = { 0 };
		auto_error why = { 0 };
		enum source_id answered;
		if (sources_releases(&query, source, &releases, &answered, &why))
			take_likeliest(others, &releases, minors);
		else if (!minors->count)
			report(REPORT_NOTE, "%s", why.message);
	}
}
