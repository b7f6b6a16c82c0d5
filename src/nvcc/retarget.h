/* retarget.h - the rules by which a call's targets are mended. docs/retargeting.md has them as a
 * table, with their reasons. They depend on the flags and the policy alone, so a compile line and
 * a link line with the same flags change alike. */
#pragma once

#include "nvcc/images.h"
#include "nvcc/policy.h"
#include "nvcc/purpose.h"

/* All zero is "nothing". */
struct target_changes {
	struct sm_list gained;  /* the wanted GPUs that code was added for */
	struct sm_list lacking; /* the targets that were left out because the toolkit lacks them */
	int raised_from;        /* the virtual target that had to cross to independent threads */
	bool narrowed;          /* `only` has left something out */
};
void target_changes_release(struct target_changes *changes);

/* Adds the images that a shorthand stands for with this toolkit. `native` has none. */
void expand_shorthand(struct images *images, enum shorthand shorthand,
                      const struct nvcc_option *arch, const struct policy *policy);

/* Changes the call's options. `images` and `shorthand` are the call's, before and after. */
void retarget(struct nvcc_call *call, enum purpose purpose, const struct policy *policy,
              struct images *images, enum shorthand *shorthand, struct target_changes *changes);
