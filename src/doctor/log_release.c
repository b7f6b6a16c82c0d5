/* The leads that mean another release. */
#include "choose/offer.h"
#include "doctor/inquiry.h"
#include "select/targets.h"

static PRINTF_LIKE(3, 4) void need(struct inquiry *inquiry, struct spec allowed, const char *format,
                                   ...)
{
	if (allowed.kind != SPEC_RANGE || spec_matches(&allowed, inquiry->toolkit->version))
		return;
	array_each (limit, &inquiry->limits)
		if (str_eq(limit->allowed.text, allowed.text))
			return;
	va_list args;
	va_start(args, format);
	*array_push(&inquiry->limits) =
	        (struct limit){ { xstrdup("the build"), 0, xvasprintf(format, args) }, allowed, 0, false };
	va_end(args);
}

static struct spec bound(const char *relation, struct version version, int parts)
{
	auto_free char *number = version_text(version, parts);
	auto_free char *text = xasprintf("%s%s", relation, number);
	return spec_of(text);
}

void follow_target(struct inquiry *inquiry, const char *subject)
{
	struct version sm;
	const char *suffix = version_scan(subject, &sm);
	if (!suffix || sm.part[0] > 999)
		return;
	struct target_span span = target_span((int)sm.part[0], *suffix);
	size_t known = inquiry->limits.count;
	need(inquiry, bound("<", span.dropped, 2), "asks for sm_%u, which %u.%u dropped",
	     sm.part[0], span.dropped.part[0], span.dropped.part[1]);
	need(inquiry, bound(">=", span.added, 2), "asks for sm_%u%.1s, which %u.%u added",
	     sm.part[0], suffix, span.added.part[0], span.added.part[1]);
	for (size_t i = known; i < inquiry->limits.count; i++)
		inquiry->limits.items[i].is_of_target = true;
}

void follow_arm_vectors(struct inquiry *inquiry, const char *subject)
{
	(void)subject;
	need(inquiry, spec_of(">=12.5"),
	     "includes this glibc's bits/math-vector.h, which nvcc for Arm reads only from 12.5");
}

void follow_api(struct inquiry *inquiry, const char *subject)
{
	const struct api_change *change = api_change_of(subject, strlen(subject));
	if (!change)
		return;
	need(inquiry, api_releases(change), "uses %s%s%s, which %s %s",
	     *change->name == '.' ? "cudaDeviceProp" : "", change->name,
	     str_ends(change->name, "<") ? "...>" : "", change->release,
	     change->removed ? "removed" : "added");
}

void follow_device_property(struct inquiry *inquiry, const char *subject)
{
	auto_free char *name = xasprintf(".%s", subject);
	follow_api(inquiry, name);
}

void follow_cub_member(struct inquiry *inquiry, const char *subject)
{
	auto_free char *name = xasprintf("cub::%s", subject);
	follow_api(inquiry, name);
}

void follow_least_release(struct inquiry *inquiry, const char *subject)
{
	struct spec allowed = bound(">=", version_of(subject), 2);
	if (version_at_least(version_of(subject), 9, 0))
		need(inquiry, allowed, "asks for CUDA %s", allowed.text);
}

void follow_framework_release(struct inquiry *inquiry, const char *subject)
{
	struct spec allowed = bound("", version_of(subject), 1);
	need(inquiry, allowed, "uses a PyTorch for CUDA %s", allowed.text);
}

/* The project's facts with the limits that the output has shown, which are hard and so come first.
 * The result borrows all but its array of limits. */
static struct project_facts with_limits(const struct project_facts *facts,
                                        const struct inquiry *inquiry)
{
	struct project_facts wider = *facts;
	wider.limits.items = NULL;
	wider.limits.count = 0;
	for (size_t i = inquiry->limits.count; i-- > 0;) {
		const struct limit *seen = &inquiry->limits.items[i];
		*array_push(&wider.limits) = (struct limit){
			{ seen->evidence.file, 0, seen->evidence.says }, seen->allowed, 0, seen->is_of_target
		};
	}
	array_each (limit, &facts->limits)
		*array_push(&wider.limits) = *limit;
	return wider;
}

void conclude_limits(struct inquiry *inquiry)
{
	if (!inquiry->limits.count)
		return;
	struct needs *needs = inquiry_needs(inquiry);
	auto_recommendation choice = { 0 };
	auto_error why = { 0 };
	const struct project_facts *read = needs->facts;
	struct project_facts wider = with_limits(read, inquiry);
	needs->facts = &wider;
	if (!needs->at_hand.count)
		toolkits_list(&needs->at_hand, inquiry->build->context->settings);
	recommend_on_offer(&choice, needs, inquiry->build->context->settings, SOURCE_NONE, &why);
	if (why.kind == ERROR_UNREACHABLE)
		recommend(&choice, needs, inquiry->build->context->settings, NULL);
	needs->facts = read;
	free(wider.limits.items);

	auto_free char *text = evidence_text(&inquiry->limits.items[0].evidence);
	struct finding *finding =
	        findings_add(inquiry->out, SEVERITY_ERROR, "wrong-release",
	                     "%s, and this is CUDA %s", text, inquiry->toolkit->name);
	if (choice.version)
		cure_by_switching(finding, inquiry->setup, choice.version);
	else
		finding_fix(finding, "%s; %s", why.message, why.hint);
}
