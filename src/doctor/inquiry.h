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
	struct limits limits;   /* that the toolkit breaks */
};

#define conclude(inquiry, code, ...) findings_add((inquiry)->out, SEVERITY_ERROR, code, __VA_ARGS__)

/* Gathered on first use, since most failures are not CUDA's. */
struct needs *inquiry_needs(struct inquiry *inquiry);

/* Notes that the build needs one of these releases, unless the toolkit is one. The text follows
 * "the build ". */
void need_release(struct inquiry *inquiry, struct spec allowed, const char *format, ...)
        PRINTF_LIKE(3, 4);

typedef void follower(struct inquiry *inquiry, const char *subject);
/* log_missing.c */
follower follow_fixed_path, follow_missing_nvcc, follow_home_variable, follow_header, follow_link,
        follow_indirect_driver, follow_package, follow_program, follow_mixed;
/* log_release.c */
follower follow_target, follow_api, follow_device_property, follow_cub_member, follow_thrust_member,
        follow_nvcc_option, follow_least_release, follow_rejected_release, follow_framework_release,
        follow_arm_vectors;
/* log_compiler.c */
follower follow_native, follow_intrinsics, follow_least_target, follow_warp_call,
        follow_host_compiler, follow_libstdcxx, follow_missing_compiler, follow_integer_types,
        follow_glibc, follow_old_clang, follow_clang_path;
/* log_runtime.c */
follower follow_cpu_framework, follow_framework_target, follow_newer_system, follow_shared_library,
        follow_mixed_libraries, follow_no_code, follow_ptx_too_new, follow_driver;

/* These add the one finding for all that is missing, and those for the limits. */
void conclude_missing(struct inquiry *inquiry);
void conclude_limits(struct inquiry *inquiry);
