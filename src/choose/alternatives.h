/* alternatives.h - the other releases that are worth trying when one has failed. */
#pragma once

#include "choose/needs.h"

struct alternatives {
	struct context *context;
	struct needs needs;
	struct version failed;
	struct strlist passed_over; /* minor versions that failed, or were handed out */
	bool retargets;             /* so a release may serve a newer GPU by PTX */
};
#define auto_alternatives CLEANUP(alternatives_release) struct alternatives

void alternatives_begin(struct alternatives *others, struct context *context, struct version failed,
                        const struct strlist *passed_over, bool retargets);
void alternatives_release(struct alternatives *others);

/* These add minor versions that suit the GPUs, the driver and the frameworks, the likeliest first.
 * Unless `parts` is NULL, a toolkit that lacks some of them does not count as installed. */
void alternatives_installed(struct alternatives *others, const struct request *parts,
                            struct strlist *minors);
/* At most three, and as unlike each other as the sources allow. It asks the sources. */
void alternatives_to_fetch(struct alternatives *others, struct strlist *minors);
