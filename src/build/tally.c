#include "build/tally.h"

#include "base/path.h"

bool makes_gpu_code(const struct recorded_call *call)
{
	if (call->status)
		return false;
	return call->phase == PHASE_DEVICE_LINK ||
	       (call->sources.count && (call->phase == PHASE_COMPILE || call->phase == PHASE_LINK));
}

char *gpu_title(const struct judged_build *build, int sm)
{
	array_each (gpu, &build->driver->gpus)
		if (gpu->sm == sm)
			return xasprintf("the %s (sm_%d)", gpu->name, sm);
	return xasprintf("sm_%d", sm);
}

void tally_release(struct tally *tally)
{
	images_release(&tally->images);
}

void tally_add(struct tally *tally, const struct recorded_call *call, const struct images *images)
{
	if (!tally->files && call->sources.count)
		tally->first_file = call->sources.items[0];
	tally->files += call->sources.count;
	array_each (image, images)
		if (!images_have(&tally->images, image))
			*array_push(&tally->images) = *image;
}

char *tally_files(const struct tally *tally)
{
	if (tally->files > 1)
		return xasprintf("%zu files", tally->files);
	return xstrdup(tally->files ? path_base(tally->first_file) : "a device link");
}

void cure_by_retargeting(struct finding *finding, const struct judged_build *build,
                         const char *items)
{
	if (build->policy->mode != RETARGET_FALSE)
		cure_by_adding(finding, build->setup, NULL, items);
	else
		finding_fix(finding, "change the build's flags, or run 'cudaenv add %s'", items);
}
