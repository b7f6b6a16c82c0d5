/* judge.h - the verdict on a build, from the record of its calls of nvcc. */
#pragma once

#include "doctor/cures.h"
#include "nvcc/journal.h"

/* All borrowed. */
struct judged_build {
	const struct journal *journal;
	const struct policy *policy;
	const struct driver *driver; /* for the names of the GPUs */
	const struct setup *setup;
};

/* The line that says what retargeting changed; NULL if nothing was. */
char *judge_changes(const struct judged_build *build);

/* Adds no-code-for-gpu if what was built cannot run on a wanted GPU, and warps-out-of-step if a
 * virtual target had to rise across 70. */
void judge_code(const struct judged_build *build, struct findings *out);

/* The first call that failed, and that no later one made good; or NULL. */
const struct recorded_call *judge_failed_call(const struct journal *journal);
/* Completes the causes that were read from the output with what the failed call's flags show. */
void judge_failure(const struct judged_build *build, const struct recorded_call *failed,
                   struct findings *causes);

/* The processor time, in seconds, that went into targets which no wanted GPU uses. It is an
 * estimate: a call's time is shared equally among its pieces of machine code. */
double judge_unused_seconds(const struct judged_build *build);
