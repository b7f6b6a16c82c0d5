/* The failures of old code that the key 'legacy_code' cures. */
#include "doctor/inquiry.h"
#include "machine/compilers.h"
#include "project/words.h"

static bool can_set_key(const struct inquiry *inquiry)
{
	return inquiry->toolkit->name && !inquiry->project->legacy_code &&
	       nvcc_reads_flag_variables(inquiry->toolkit->version);
}

bool note_if_restorable(struct inquiry *inquiry, const struct api *api)
{
	if (!can_set_key(inquiry) || !words_have(WORDS_RESTORED_NAME, api->name))
		return false;
	if (!inquiry->restorable)
		inquiry->restorable = api;
	return true;
}

void conclude_legacy_code(struct inquiry *inquiry)
{
	struct findings *out = inquiry->out;
	size_t known = out->count;
	if (!can_set_key(inquiry))
		return;
	array_each (lead, inquiry->leads)
		if (lead->kind == LEAD_LEGACY_CODE)
			state_cause(inquiry, lead->cause, lead->subject);
	/* Where other names call for an older release, that release may have this name too. */
	if (inquiry->restorable && !inquiry->limits.count) {
		auto_free char *story = api_story(inquiry->restorable, version_of(NULL));
		conclude(inquiry, inquiry->restorable->library ? "wrong-library" : "wrong-release",
		         "the build uses %s", story);
	}
	for (size_t i = known; i < out->count; i++)
		cure_by_adding(&out->items[i], inquiry->setup, NULL, "legacy_code=true");
}
