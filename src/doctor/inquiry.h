/* inquiry.h - one reading of a build's output, for the files that follow its leads. */
#pragma once

#include "check/leads.h"
#include "doctor/build_log.h"

struct inquiry {
	const struct failed_build *build;
	const struct setup *setup;
	const struct toolkit *toolkit;
	const struct project *project;
	struct findings *out;

	struct needs needs; /* see inquiry_needs() */
	bool has_needs;
	struct strlist missing; /* parts and libraries */
	struct {
		struct limit *items;
		size_t count;
	} limits; /* that the toolkit breaks */
};

/* Gathered on first use, since most failures are not CUDA's. */
struct needs *inquiry_needs(struct inquiry *inquiry);

typedef void follower(struct inquiry *inquiry, const char *subject);
follower follow_target, follow_header, follow_link, follow_package, follow_program, follow_api,
        follow_device_property, follow_cub_member;
follower follow_least_release, follow_framework_release, follow_fixed_path, follow_arm_vectors;

/* These add the one finding for all that is missing, and those for the limits. */
void conclude_missing(struct inquiry *inquiry);
void conclude_limits(struct inquiry *inquiry);
