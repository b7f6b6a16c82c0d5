/* build_log.h - why a build failed, from its output. */
#pragma once

#include "choose/needs.h"
#include "doctor/cures.h"

/* All borrowed. */
struct failed_build {
	struct context *context;
	const struct setup *setup;
	int lowest_target; /* the lowest virtual one of the call that failed; 0 if it is not known
	                    */
};

/* Adds a finding for each cause that is CUDA's, and that the toolkit and the project bear out.
 * Nothing of the output becomes part of a remedy: those are made of the tables' own words. */
void build_log_explain(const struct failed_build *build, const char *output, size_t length,
                       struct findings *out);
