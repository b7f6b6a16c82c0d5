/* tally.h - what the parts of a verdict share: counting a build's calls, and naming things. */
#pragma once

#include "build/judge.h"

/* Whether the call succeeded, and its output holds GPU code. */
bool makes_gpu_code(const struct recorded_call *call);

/* Such as "the RTX 5090 (sm_120)", or "sm_120" for a GPU that is not here. */
char *gpu_title(const struct judged_build *build, int sm);

/* A project that has said 'retarget = false' is told of the key, and --fix leaves it alone. */
void cure_by_retargeting(struct finding *finding, const struct judged_build *build,
                         const char *items);

/* Some of a build's calls, taken together. */
struct tally {
	size_t files;
	const char *first_file; /* borrowed */
	struct images images;
};
#define auto_tally CLEANUP(tally_release) struct tally
void tally_release(struct tally *tally);

void tally_add(struct tally *tally, const struct recorded_call *call, const struct images *images);
/* Such as "14 files", or the one file's name. */
char *tally_files(const struct tally *tally);
