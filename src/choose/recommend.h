/* recommend.h - the one release to use and why, or why there is none. */
#pragma once

#include "choose/needs.h"

struct recommendation {
	char *version; /* such as "12.2"; NULL if nothing fits */
	char *cudnn;   /* may be NULL */
	struct strlist reasons;

	/* If nothing fits: the fewest constraints that cannot be met together, and the way out. */
	struct strlist colliding;
	char *problem, *change;
};
#define auto_recommendation CLEANUP(recommendation_release) struct recommendation

/* Goes by the built-in tables alone. */
void recommend(struct recommendation *result, const struct needs *needs,
               const struct settings *settings);
void recommendation_release(struct recommendation *result);

/* The part of recommend() that fills `colliding`, `problem`, `change` and their reasons. */
void explain_collision(struct recommendation *result, const struct needs *needs);
/* Such as "the driver 535.104.05". */
char *driver_title(const struct driver *driver);
