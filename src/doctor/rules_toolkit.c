/* The rules about the toolkit in use: whether it is whole, and suits the machine. */
#include "activate/activate.h"
#include "base/fs.h"
#include "check/libraries.h"
#include "check/validate.h"
#include "doctor/rules.h"
#include "machine/homes.h"
#include "machine/releases.h"

void rule_release(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	array_each (shared, &observed->shared) {
		if (!str_eq(shared->code, at->code))
			continue;
		struct finding *finding = findings_add_copy(at->out, shared);
		auto_free char *range = releases_for_machine(&observed->driver, false);
		struct spec better = spec_of(range);
		if (!range || spec_matches(&better, observed->toolkit->version))
			continue;
		cure_by_switching(finding, &observed->setup, range);
		finding_fix(finding, "%s",
		            shared->fix); /* It also has the ways out that are no command. */
	}
}

void rule_own_target(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	const char *targets =
	        str_or(observed->targets, release_facts(observed->toolkit->version)->targets);
	array_each (gpu, &observed->driver.gpus) {
		int nearest = toolkit_can_compile(observed) ? target_for(targets, gpu->sm) : 0;
		if (!nearest || nearest == gpu->sm)
			continue;
		auto_free char *range = releases_for_machine(&observed->driver, true);
		struct finding *finding = flag(
		        at, SEVERITY_WARNING,
		        "CUDA %s rejects sm_%d, the %s's own target, which builds that detect the GPU ask for; its code for sm_%d runs there",
		        observed->toolkit->title, gpu->sm, gpu->name, nearest);
		if (range)
			cure_by_switching(finding, &observed->setup, range);
		else
			finding_fix(finding, "compile with -arch=sm_%d", nearest);
		return;
	}
}

void rule_runtime_only(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	if (!observed->toolkit->name || toolkit_can_compile(observed))
		return;
	struct finding *finding =
	        flag(at, toolkit_is_chosen(observed) ? SEVERITY_ERROR : SEVERITY_WARNING,
	             "%s, chosen by %s, has no bin/nvcc: it can run programs, but not build them",
	             observed->toolkit->path, observed->cause);
	cure_by_repairing(finding, &observed->setup);
}

static bool has_any(const struct toolkit *toolkit, const char *patterns)
{
	auto_strlist list = { 0 };
	auto_strlist found = { 0 };
	strlist_words(&list, patterns, " ");
	strlist_each (pattern, &list)
		path_glob(toolkit->path, pattern, &found);
	return found.count > 0;
}

/* nvcc goes by the directory that it is started from, and resolves no link. */
static bool check_link(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	auto_free char *dir = observed->nvcc ? path_parent(observed->nvcc) : NULL;
	auto_free char *real = observed->nvcc ? path_resolve(observed->nvcc) : NULL;
	auto_free char *bin = path_join(observed->toolkit->path, "bin");
	auto_free char *own = path_join(bin, "nvcc");
	if (!dir || path_has(dir, "nvcc.profile") || !path_has(bin, "nvcc.profile") ||
	    !path_same(real, own))
		return false;
	auto_free char *quoted = str_shell_quote(bin);
	finding_fix_by_shell(
	        flag(at, SEVERITY_ERROR,
	             "%s is a link to nvcc, which then misses its nvcc.profile and compiles nothing",
	             observed->nvcc),
	        "export PATH=%s:\"$PATH\"", quoted);
	return true;
}

static bool lacks_libcudacxx(const struct toolkit *toolkit)
{
	auto_strlist paths = { 0 };
	if (has_any(toolkit, "include/nv/target include/cccl/nv/target"))
		return false;
	path_glob(toolkit->path, "include/cuda_fp16.h*", &paths);
	strlist_each (path, &paths) {
		auto_free char *header = fs_read_text(path, 4 << 20);
		if (header && strstr(header, "<nv/target>"))
			return true;
	}
	return false;
}

static void flag_libcudacxx(const struct rule_run *at)
{
	cure_by_repairing(flag(at, SEVERITY_ERROR,
	                       "%s lacks libcu++ (nv/target), which its own cuda_fp16.h includes",
	                       at->observed->toolkit->path),
	                  &at->observed->setup);
}

/* conda's PyTorch depends on Triton, and that on the package with ptxas, which has nvcc too. */
static bool came_with_torch(const struct observations *observed)
{
	return !toolkit_is_chosen(observed) &&
	       observed->frameworks.of[FRAMEWORK_TORCH].cuda.count && observed->python.prefix &&
	       path_same(observed->python.prefix, observed->toolkit->path);
}

/* Others have their own layouts, and a distribution spreads its toolkit over /usr. */
static void check_foreign_layout(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	const struct toolkit *toolkit = observed->toolkit;
	if (!path_has(toolkit->path, "bin/nvcc.profile") || path_has(toolkit->path, "bin/sh"))
		return;
	bool has_headers =
	        has_any(toolkit, "include/cuda_runtime_api.h targets/*/include/cuda_runtime_api.h");
	if (!has_headers && came_with_torch(observed)) {
		finding_fix(
		        flag(at, SEVERITY_NOTE,
		             "the nvcc beside PyTorch in %s lacks the runtime's headers, so it compiles nothing",
		             toolkit->path),
		        "put 'cudaenv run' before a build, which then gets the toolkit for this PyTorch");
	} else if (!has_headers) {
		cure_by_repairing(flag(at, SEVERITY_ERROR,
		                       "%s lacks the runtime's headers, so nothing compiles",
		                       toolkit->path),
		                  &observed->setup);
	} else if (lacks_libcudacxx(toolkit)) {
		flag_libcudacxx(at);
	} else if (!has_any(toolkit, "lib64/libcudart* targets/*/lib/libcudart*")) {
		struct finding *finding =
		        flag(at, SEVERITY_ERROR,
		             "%s has no runtime in lib64, where nvcc looks, so nothing links",
		             toolkit->path);
		auto_free char *minor = version_text(toolkit->version, 2);
		if (!has_any(toolkit, "lib/libcudart*")) {
			cure_by_repairing(finding, &observed->setup);
			return;
		}
		finding_remedy(finding, "cudaenv", "adopt", toolkit->path);
		finding_cure(finding, "cudaenv", observed->workspace->project ? "local" : "global",
		             minor);
	}
}

void rule_incomplete(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	const char *role = NULL;
	if (!toolkit_can_compile(observed) || check_link(at))
		return;
	if (!observed->toolkit->composed) {
		check_foreign_layout(at);
		return;
	}
	const char *lacking = toolkit_lacks(observed->toolkit, &role);
	if (lacking && !strstr(lacking, "libdevice")) /* That has a rule of its own. */
		cure_by_repairing(flag(at, SEVERITY_ERROR, "%s lacks %s, %s",
		                       observed->toolkit->path, lacking, role),
		                  &observed->setup);
	else if (lacks_libcudacxx(observed->toolkit))
		flag_libcudacxx(at);
}

/* What only compiling and running can show. Last, since any error above may be its cause. */
void rule_check_failed(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	auto_strlist base = { 0 };
	auto_verdict verdict = { 0 };
	activation_base(&base);
	struct toolkit_use use = { observed->settings, observed->toolkit,
		                   &observed->selection.project, .base = &base };
	if (!observed->toolkit->name || findings_first(at->out, SEVERITY_ERROR) ||
	    !verdict_recall(&verdict, &use))
		return;
	const struct finding *cause = findings_first(&verdict.findings, SEVERITY_ERROR);
	if (cause) {
		struct finding *finding =
		        flag(at, SEVERITY_WARNING, "CUDA %s failed its last validation here: %s",
		             observed->toolkit->title, cause->message);
		finding_cure(finding, "cudaenv", "check", observed->toolkit->name);
	}
}

void rule_library_failed(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	auto_strlist base = { 0 };
	auto_verdict verdict = { 0 };
	activation_base(&base);
	struct toolkit_use use = { observed->settings, observed->toolkit,
		                   &observed->selection.project, .base = &base };
	struct finding *finding = observed->toolkit->name && verdict_recall(&verdict, &use)
	                                  ? libraries_recall(at->out, &use, &verdict.pairing)
	                                  : NULL;
	if (finding && toolkit_is_installed(observed->toolkit))
		finding_remedy(finding, "cudaenv", "verify", "--repair", observed->toolkit->name);
	if (finding)
		finding_remedy(finding, "cudaenv", "check", "--libraries", observed->toolkit->name);
}
