/* The leads from a program or a framework that was built, and does not load or run. */
#include "check/validate.h"
#include "doctor/examine.h"
#include "doctor/inquiry.h"
#include "machine/homes.h"
#include "machine/releases.h"

void follow_cpu_framework(struct inquiry *inquiry, const char *subject)
{
	(void)subject;
	const struct framework *torch = &inquiry_needs(inquiry)->frameworks.of[FRAMEWORK_TORCH];
	if (torch->cpu_only)
		finding_fix(
		        conclude(
		                inquiry, "framework-mismatch",
		                "this PyTorch (%s) is for the CPU only, and builds no CUDA extension",
		                torch->evidence),
		        "install a PyTorch for CUDA %u", inquiry->toolkit->version.part[0]);
}

void follow_newer_system(struct inquiry *inquiry, const char *subject)
{
	const char *part = cuda_library(subject) ? cuda_library(subject)->part : "";
	unsigned major = inquiry->toolkit->version.part[0];
	if (!identity_library(&inquiry->toolkit->identity, part).count)
		return;
	struct finding *finding =
	        conclude(inquiry, "library-failed",
	                 "this build of %s needs a newer libstdc++ or glibc than the system has",
	                 part_title(part));
	finding_fix(
	        finding,
	        "take NVIDIA's own build, or an older one: 'cudaenv add version=%u' often brings that",
	        major - 1);
}

void follow_shared_library(struct inquiry *inquiry, const char *subject)
{
	if (cuda_library(subject))
		cure_missing_library(conclude(inquiry, "library-missing",
		                              "a program needs %s, which the loader does not find",
		                              subject),
		                     inquiry->build->context->settings, inquiry->setup, subject,
		                     inquiry->toolkit->version.part[0]);
}

void follow_driver(struct inquiry *inquiry, const char *subject)
{
	(void)subject;
	struct context *context = inquiry->build->context;
	const struct driver *driver = context_driver(context);
	size_t before = inquiry->out->count;
	driver_findings(driver, context_base(context), inquiry->out);
	if (driver->state == DRIVER_READY && inquiry->toolkit->name)
		release_findings(inquiry->toolkit->version, NULL, driver, inquiry->out);
	for (size_t i = before; i < inquiry->out->count; i++)
		inquiry->out->items[i].severity = SEVERITY_ERROR;
}

void follow_framework_target(struct inquiry *inquiry, const char *subject)
{
	(void)subject;
	if (!findings_get(inquiry->out, "framework-mismatch"))
		finding_fix(
		        conclude(
		                inquiry, "framework-mismatch",
		                "this PyTorch was not made for the GPU, or for a target that the build names"),
		        "install the PyTorch that 'cudaenv recommend --framework torch' names");
}

void follow_mixed_libraries(struct inquiry *inquiry, const char *subject)
{
	if (cuda_library(subject) && !findings_get(inquiry->out, "shadowed-library"))
		finding_fix(
		        conclude(inquiry, "shadowed-library",
		                 "a program loads another release of %s than it was built with",
		                 subject),
		        "'cudaenv doctor FILE' shows where each library comes from; take the other one off LD_LIBRARY_PATH");
}

static void advise_rebuilding(struct inquiry *inquiry, struct finding *finding)
{
	const struct driver *driver = context_driver(inquiry->build->context);
	if (driver->gpus.count)
		finding_fix(finding,
		            "build it again for sm_%d; 'cudaenv doctor FILE' shows what a file has",
		            driver->gpus.items[0].sm);
}

void follow_no_code(struct inquiry *inquiry, const char *subject)
{
	(void)subject;
	advise_rebuilding(inquiry, conclude(inquiry, "no-code-for-gpu",
	                                    "a program has no code for this GPU"));
}

void follow_ptx_too_new(struct inquiry *inquiry, const char *subject)
{
	(void)subject;
	advise_rebuilding(
	        inquiry,
	        conclude(
	                inquiry, "ptx-jit-unavailable",
	                "a program has only PTX for this GPU, from a CUDA that is newer than the driver"));
}
