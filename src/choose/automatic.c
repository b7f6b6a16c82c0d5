#include "choose/automatic.h"

#include "base/report.h"
#include "choose/fit.h"
#include "choose/recommend.h"

bool automatic_release(struct context *context, const struct strlist *releases, struct spec *chosen,
                       struct error *err)
{
	auto_needs needs = { 0 };
	auto_recommendation ideal = { 0 };
	needs_gather_here(&needs, context);
	toolkits_release(&needs.at_hand); /* The caller has said what there is. */
	recommend(&ideal, &needs, context->settings, NULL);
	const char *best = fit_choose(&needs, ALL_CONSTRAINTS, releases);
	if (best && ideal.version && needs.driver.cuda.count &&
	    !version_begins(version_of(best), version_of(ideal.version)))
		report(REPORT_NOTE,
		       "taking CUDA %s from those at hand; 'cudaenv recommend' says %s", best,
		       ideal.version);
	if (best)
		return spec_parse(best, chosen, err);
	if (!ideal.version) {
		error_set(err, "%s", ideal.problem);
		return error_hint(err, "%s", ideal.change);
	}
	error_set(err, "none of the releases on offer suits this machine, which needs CUDA %s",
	          ideal.version);
	error_hint(
	        err,
	        "'cudaenv recommend' says why, and 'cudaenv versions --remote' what is on offer");
	return error_as(err, ERROR_ABSENT);
}
