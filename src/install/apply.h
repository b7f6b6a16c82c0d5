/* apply.h - carrying a plan out. */
#pragma once

#include "install/head_start.h"

/* Takes the root's lock unless there is nothing to do, plans again if the root has changed since
 * `generation`, says what it will fetch, and leaves the toolkit in plan->ready. `head_start` is
 * NULL if no validation follows. */
bool plan_apply(struct plan *plan, const struct settings *settings, const struct goal *goal,
                const char *generation, struct head_start *head_start, bool *changed,
                struct error *err);
/* Says what a plan fetches, after a verb such as "installing", and what stands against its release
 * on this machine. */
void plan_announce(const struct plan *plan, struct context *context, const char *verb);
