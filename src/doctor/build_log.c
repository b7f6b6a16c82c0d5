#include "doctor/build_log.h"

#include "activate/activate.h"
#include "check/validate.h"
#include "doctor/examine.h"
#include "doctor/inquiry.h"
#include "machine/homes.h"
#include "machine/releases.h"

#define conclude(inquiry, code, ...) findings_add((inquiry)->out, SEVERITY_ERROR, code, __VA_ARGS__)

struct needs *inquiry_needs(struct inquiry *inquiry)
{
	if (!inquiry->has_needs)
		needs_gather_here(&inquiry->needs, inquiry->build->context);
	inquiry->has_needs = true;
	return &inquiry->needs;
}

static void follow_native(struct inquiry *inquiry)
{
	const struct project *project = inquiry->project;
	struct finding *finding = conclude(
	        inquiry, "no-target", "the build asks for the GPU at hand, and none is visible");
	if (project->arch.count && !strlist_has(&project->arch, "native"))
		finding_fix(
		        finding,
		        "it does not heed 'arch'; name a target in its own way, as with -DCMAKE_CUDA_ARCHITECTURES=80");
	else
		cure_by_adding(finding, inquiry->setup, NULL,
		               version_at_least(inquiry->toolkit->version, 11, 0) ? "arch=8.0+PTX"
		                                                                  : "arch=7.0+PTX");
}

static void follow_mixed(struct inquiry *inquiry)
{
	follow_fixed_path(inquiry, "");
	if (!findings_get(inquiry->out, "fixed-path"))
		finding_fix(
		        conclude(
		                inquiry, "mixed-toolkits",
		                "the build mixes CUDA %s with another toolkit's headers or objects",
		                inquiry->toolkit->name),
		        "build afresh; 'cudaenv doctor' names any variable that leads to the other");
}

static void follow_host_compiler(struct inquiry *inquiry)
{
	struct compiler_limits limits =
	        compiler_limits(inquiry->toolkit->path, inquiry->toolkit->version);
	struct finding *finding = conclude(
	        inquiry, "host-compiler",
	        "the build gave nvcc a host compiler that CUDA %s cannot use; gcc %d is the newest that it can",
	        inquiry->toolkit->name, compiler_best_gcc(&limits));
	if (!inquiry->project->export_cc)
		cure_by_adding(finding, inquiry->setup, NULL, "export_cc=true");
	else
		finding_fix(
		        finding,
		        "it names a compiler of its own, by -ccbin; give it \"$CXX\" there, or use a newer release");
}

static void follow_missing_compiler(struct inquiry *inquiry, const char *name)
{
	finding_fix(
	        conclude(inquiry, "host-compiler",
	                 "the build tells nvcc to use the host compiler %s, which is not installed",
	                 name),
	        "change that in the build, or take its -ccbin out so that cudaenv's choice applies");
}

/* From gcc 13, other headers no longer bring <cstdint> along, which older projects rely on. */
static void follow_integer_types(struct inquiry *inquiry)
{
	auto_strlist base = { 0 };
	auto_pairing pairing = { 0 };
	/* With no compiler, the compiler's version cannot be the cause. */
	auto_error none = { 0 };
	activation_base(&base);
	if (findings_get(inquiry->out, "host-compiler"))
		return;
	struct pairing_query query = { inquiry->build->context->settings, inquiry->toolkit, &base,
		                       inquiry->project };
	if (!pairing_get(&pairing, &query, &none) || pairing.compiler.clang ||
	    !version_at_least(pairing.compiler.version, 13, 0))
		return;
	cure_by_adding(
	        conclude(
	                inquiry, "host-compiler",
	                "the code uses integer types without including <cstdint>, which works only up to gcc 12; this is gcc %u",
	                pairing.compiler.version.part[0]),
	        inquiry->setup, NULL, "gcc@12 export_cc=true");
}

static void follow_glibc(struct inquiry *inquiry)
{
	struct finding *finding = conclude(inquiry, "glibc-headers",
	                                   "the headers of CUDA %s clash with those of this glibc",
	                                   inquiry->toolkit->name);
	glibc_remedy(finding, inquiry->toolkit);
	finding_spell_remedy(finding);
}

static void follow_cpu_framework(struct inquiry *inquiry)
{
	const struct framework *torch = &inquiry_needs(inquiry)->frameworks.of[FRAMEWORK_TORCH];
	if (torch->cpu_only)
		finding_fix(
		        conclude(
		                inquiry, "framework-mismatch",
		                "this PyTorch (%s) is for the CPU only, and builds no CUDA extension",
		                torch->evidence),
		        "install a PyTorch for CUDA %u", inquiry->toolkit->version.part[0]);
}

static void follow_newer_system(struct inquiry *inquiry, const char *soname)
{
	const char *part = cuda_library(soname) ? cuda_library(soname)->part : "";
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

static void follow_shared_library(struct inquiry *inquiry, const char *soname)
{
	if (cuda_library(soname))
		cure_missing_library(conclude(inquiry, "library-missing",
		                              "a program needs %s, which the loader does not find",
		                              soname),
		                     inquiry->build->context->settings, inquiry->setup, soname,
		                     inquiry->toolkit->version.part[0]);
}

static void follow_kernel(struct inquiry *inquiry, enum lead_kind kind)
{
	const struct driver *driver = &inquiry_needs(inquiry)->driver;
	struct finding *finding =
	        kind == LEAD_PTX_TOO_NEW
	                ? conclude(
	                          inquiry, "ptx-jit-unavailable",
	                          "a program has only PTX for this GPU, from a CUDA that is newer than the driver")
	                : conclude(inquiry, "no-code-for-gpu",
	                           "a program has no code for this GPU");
	if (driver->gpus.count)
		finding_fix(finding,
		            "build it again for sm_%d; 'cudaenv doctor FILE' shows what a file has",
		            driver->gpus.items[0].sm);
}

static void follow_driver(struct inquiry *inquiry)
{
	struct context *context = inquiry->build->context;
	const struct driver *driver = context_driver(context);
	size_t before = inquiry->out->count;
	driver_findings(driver, context_base(context), inquiry->out);
	if (driver->state == DRIVER_READY)
		release_findings(inquiry->toolkit->version, NULL, driver, inquiry->out);
	for (size_t i = before; i < inquiry->out->count; i++)
		inquiry->out->items[i].severity = SEVERITY_ERROR;
}

static void follow(struct inquiry *inquiry, const struct lead *lead)
{
	static follower *const by_subject[LEAD_KINDS] = {
		[LEAD_TARGET] = follow_target,
		[LEAD_FIXED_PATH] = follow_fixed_path,
		[LEAD_HEADER] = follow_header,
		[LEAD_LINK] = follow_link,
		[LEAD_PACKAGE] = follow_package,
		[LEAD_PROGRAM] = follow_program,
		[LEAD_API] = follow_api,
		[LEAD_ARM_VECTORS] = follow_arm_vectors,
		[LEAD_DEVICE_PROPERTY] = follow_device_property,
		[LEAD_CUB_MEMBER] = follow_cub_member,
		[LEAD_LEAST_RELEASE] = follow_least_release,
		[LEAD_FRAMEWORK_RELEASE] = follow_framework_release,
		[LEAD_MISSING_COMPILER] = follow_missing_compiler,
		[LEAD_NEWER_SYSTEM] = follow_newer_system,
		[LEAD_SHARED_LIBRARY] = follow_shared_library,
	};
	static void (*const plain[LEAD_KINDS])(struct inquiry *) = {
		[LEAD_NO_GPU_FOR_NATIVE] = follow_native,    [LEAD_MIXED] = follow_mixed,
		[LEAD_HOST_COMPILER] = follow_host_compiler, [LEAD_GLIBC_HEADERS] = follow_glibc,
		[LEAD_CPU_FRAMEWORK] = follow_cpu_framework, [LEAD_DRIVER] = follow_driver,
		[LEAD_INTEGER_TYPES] = follow_integer_types,
	};
	if (by_subject[lead->kind])
		by_subject[lead->kind](inquiry, lead->subject);
	else if (plain[lead->kind])
		plain[lead->kind](inquiry);
	else if (lead->kind == LEAD_NO_CODE_FOR_GPU || lead->kind == LEAD_PTX_TOO_NEW)
		follow_kernel(inquiry, lead->kind);
}

static bool asks_for_toolkit(const struct lead *lead)
{
	return (lead->kind == LEAD_PROGRAM && str_eq(lead->subject, "nvcc")) ||
	       lead->kind == LEAD_FIXED_PATH || lead->kind == LEAD_CPU_FRAMEWORK ||
	       (lead->kind == LEAD_HEADER &&
	        (str_matches("cuda.h cuda_runtime*.h", lead->subject) ||
	         part_of_header(lead->subject)));
}

static void follow_without_toolkit(struct inquiry *inquiry, const struct lead *lead)
{
	if (lead->kind == LEAD_SHARED_LIBRARY || lead->kind == LEAD_NO_CODE_FOR_GPU ||
	    lead->kind == LEAD_PTX_TOO_NEW)
		follow(inquiry, lead);
	if (!asks_for_toolkit(lead) || findings_get(inquiry->out, "no-toolkit"))
		return;
	struct finding *finding = conclude(inquiry, "no-toolkit",
	                                   "the build needs CUDA, and no toolkit applies here");
	if (inquiry_needs(inquiry)->uses_cuda ||
	    inquiry->project->request.version.kind == SPEC_RANGE)
		finding_cure(finding, "cudaenv", "install");
	else
		cure_by_switching(finding, inquiry->setup, "auto");
}

void build_log_explain(const struct failed_build *build, const char *output, size_t length,
                       struct findings *out)
{
	const struct setup *setup = build->setup;
	struct inquiry inquiry = { build, setup, setup->toolkit, &setup->selection->project,
		                   .out = out };
	auto_leads leads = { 0 };
	leads_find(&leads, output, length);
	array_each (lead, &leads)
		(setup->toolkit->name ? follow : follow_without_toolkit)(&inquiry, lead);
	conclude_limits(&inquiry);
	conclude_missing(&inquiry);

	array_each (limit, &inquiry.limits)
		evidence_release(&limit->evidence);
	free(inquiry.limits.items);
	strlist_release(&inquiry.missing);
	needs_release(&inquiry.needs);
}
