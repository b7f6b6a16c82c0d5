/* Why a call of nvcc failed: judge_failed_call() and judge_failure() of judge.h. */
#include "base/path.h"
#include "build/tally.h"

static bool same_work(const struct recorded_call *a, const struct recorded_call *b)
{
	auto_free char *first = strlist_join(a->sources.count ? &a->sources : &a->outputs, "\n");
	auto_free char *second = strlist_join(b->sources.count ? &b->sources : &b->outputs, "\n");
	return str_eq(first, second);
}

const struct recorded_call *judge_failed_call(const struct journal *journal)
{
	array_each (call, journal) {
		bool counts = call->status && !call->is_silenced;
		for (const struct recorded_call *later = call + 1;
		     counts && later < journal->items + journal->count; later++)
			counts = later->status || later->phase != call->phase ||
			         !same_work(call, later);
		if (counts)
			return call;
	}
	return NULL;
}

static const struct image *first_lacking(const struct judged_build *build,
                                         const struct recorded_call *call)
{
	array_each (image, &call->built)
		if (build->policy->targets.count &&
		    !(policy_toolkit_has(build->policy, image->from) &&
		      policy_toolkit_has(build->policy, image->code)))
			return image;
	return NULL;
}

static struct finding *cause_named(struct findings *causes, const char *code)
{
	array_each (cause, causes)
		if (str_eq(cause->code, code))
			return cause;
	return NULL;
}

/* Another release is the better cure, where there is one: it changes nothing in the program. */
static void blame_target(const struct judged_build *build, const struct recorded_call *failed,
                         struct findings *causes)
{
	const struct image *image = first_lacking(build, failed);
	if (!image)
		return;
	struct finding *cause = cause_named(causes, "wrong-release");
	auto_free char *name = gpu_code_name(image->code);
	if (!cause)
		cause = findings_add(causes, SEVERITY_ERROR, "wrong-release",
		                     "the build asks for %s, which CUDA %s lacks", name,
		                     build->setup->toolkit->title);
	bool can_be_mended = !image->from.suffix && failed->phase != PHASE_ONE_TARGET;
	if (!cause->remedy.count && can_be_mended && !policy_retargets(build->policy))
		cure_by_retargeting(cause, build, "retarget=true");
	else if (str_empty(cause->fix))
		finding_fix(cause, "change that flag, or choose a release that has the target");
}

/* Where a project names no target, CMake passes nvcc's default as if it had been chosen. */
static bool has_default_from_cmake(const struct recorded_call *call, int usual)
{
	array_each (image, &call->built)
		if (image->from.sm != usual)
			return false;
	return call->built.count && call->outputs.count &&
	       strstr(call->outputs.items[0], "CMakeFiles/");
}

static void blame_default_target(const struct judged_build *build,
                                 const struct recorded_call *failed, struct finding *cause)
{
	const struct policy *policy = build->policy;
	int usual = policy_default_target(policy);
	bool is_from_cmake = !policy->arch.count && has_default_from_cmake(failed, usual);
	if ((failed->built_shorthand != SHORTHAND_DEFAULT && !is_from_cmake) ||
	    !failed->sources.count || !policy->gpus.count || policy->gpus.items[0] <= usual)
		return;
	auto_free char *title = gpu_title(build, policy->gpus.items[0]);
	str_replace(&cause->code, xstrdup("default-target"));
	if (is_from_cmake) {
		str_replace(
		        &cause->message,
		        xasprintf(
		                "CMake built %s only for sm_%d, as it does when given no target, and not for %s; that target lacks the newer functions",
		                path_base(failed->sources.items[0]), usual, title));
		cure_by_retargeting(cause, build, "arch=native");
		return;
	}
	str_replace(
	        &cause->message,
	        xasprintf(
	                "nvcc got no -arch for %s, so it built for sm_%d and not for %s, and lacks the newer functions",
	                path_base(failed->sources.items[0]), usual, title));
	cure_by_retargeting(cause, build,
	                    policy->arch.count         ? "retarget=true"
	                    : policy_retargets(policy) ? "arch=native"
	                                               : "retarget=true arch=native");
}

/* From 13.0, nvcc checks the PTX for sm_90 that -arch=sm_90a adds beside the code for sm_90a. A
 * trial finds a release that does not. */
static void blame_plain_twin(const struct judged_build *build, const struct recorded_call *failed,
                             struct finding *cause)
{
	if (!version_at_least(build->setup->toolkit->version, 13, 0))
		return;
	array_each (image, &failed->built) {
		struct gpu_code plain = { CODE_PTX, image->code.sm, 0 };
		if (!image->code.suffix ||
		    !images_have(&failed->built, &(struct image){ plain, plain, NULL }))
			continue;
		auto_free char *name = gpu_code_name(image->code);
		str_replace(&cause->code, xstrdup("code-for-other-release"));
		str_replace(
		        &cause->message,
		        xasprintf(
		                "for -arch=%s, CUDA %s also compiles for plain sm_%d, which lacks an instruction that the code uses",
		                name, build->setup->toolkit->title, image->code.sm));
		finding_fix(
		        cause,
		        "name the target with -gencode; or 'cudaenv run --fix' tries other releases");
		return;
	}
}

void judge_failure(const struct judged_build *build, const struct recorded_call *failed,
                   struct findings *causes)
{
	blame_target(build, failed, causes);
	struct finding *compiler = cause_named(causes, "host-compiler");
	if (compiler && !compiler->remedy.count && failed->host_compiler &&
	    !policy_retargets(build->policy))
		cure_by_retargeting(compiler, build, "retarget=true");
	struct finding *too_low = cause_named(causes, "target-too-low");
	if (too_low) {
		blame_plain_twin(build, failed, too_low);
		blame_default_target(build, failed, too_low);
	}
}
