/* fit.h - how well a release meets some of the needs, and which release meets them best. */
#pragma once

#include "choose/needs.h"

/* A set of constraints has one bit for each: the frameworks, the driver, the compiler, the
 * limits that a failed build has shown, and the GPUs. What was only read is no constraint. */
enum {
	CONSTRAINT_FRAMEWORK,
	CONSTRAINT_DRIVER = CONSTRAINT_FRAMEWORK + FRAMEWORK_KINDS,
	CONSTRAINT_COMPILER,
	CONSTRAINT_FILE,
	CONSTRAINT_GPU = CONSTRAINT_FILE + 32,
	CONSTRAINT_LIMIT = 64,
};
#define CONSTRAINT(number) (UINT64_C(1) << (number))
#define ALL_CONSTRAINTS UINT64_MAX

enum fit {
	FIT_NONE,
	FIT_USABLE,
	FIT_BEST,
};

/* Adds the table's releases, oldest first. */
void known_releases(struct strlist *releases);

/* The best of these releases under those constraints, or NULL. Each of these narrows the choice,
 * unless it would leave none: the limits that were read, the frameworks' own releases, what the
 * authors tested, what is at hand, and the driver's full support. Then it is the newest. Borrowed.
 */
const char *fit_choose(const struct needs *needs, uint64_t constraints,
                       const struct strlist *releases);

/* The seen limit that has this number among the constraints, or NULL. */
const struct limit *fit_limit(const struct needs *needs, size_t number);

/* The surest word that the authors tested this release, if it would serve here; else NULL. */
const struct tested *fit_tested(const struct needs *needs, struct version release);

/* A toolkit of that release which is here and can serve the project, or NULL. */
const struct toolkit *fit_at_hand(const struct needs *needs, struct version release);

/* How the framework of that kind goes with the release, and through which of its builds. */
enum fit fit_framework(const struct needs *needs, uint64_t constraints, enum framework_kind kind,
                       struct version release, struct build *through);

/* An installed compiler that the release accepts, or NULL. Borrowed. */
const struct compiler *fit_compiler(const struct needs *needs, struct version release);

/* The first release that knows this GPU, whose driver is also the first to run it; or unknown. */
struct version first_release_for(int sm);

/* Whether the release keeps each likely limit of the project's that the other release keeps.
 * Giving up a part is better than giving up such a limit. */
bool fit_keeps_limits(const struct needs *needs, struct version release, struct version other);
