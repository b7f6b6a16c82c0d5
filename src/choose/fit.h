/* fit.h - how well a release meets some of the needs, and which release meets them best. */
#pragma once

#include "choose/needs.h"

/* A set of constraints has one bit for each. The GPUs follow the frameworks. */
enum {
	CONSTRAINT_FRAMEWORK,
	CONSTRAINT_DRIVER = CONSTRAINT_FRAMEWORK + FRAMEWORK_KINDS,
	CONSTRAINT_COMPILER,
	CONSTRAINT_GPU,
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

/* The best of these releases under those constraints, or NULL. The frameworks' own releases come
 * first, then those with the driver's full support, then the newest. Borrowed. */
const char *fit_choose(const struct needs *needs, uint64_t constraints,
                       const struct strlist *releases);

/* How the framework of that kind goes with the release, and through which of its builds. */
enum fit fit_framework(const struct needs *needs, uint64_t constraints, enum framework_kind kind,
                       struct version release, struct build *through);

/* An installed compiler that the release accepts, or NULL. Borrowed. */
const struct compiler *fit_compiler(const struct needs *needs, struct version release);

/* The first release that knows this GPU, whose driver is also the first to run it; or unknown. */
struct version first_release_for(int sm);
