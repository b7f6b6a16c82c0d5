/* The rules about the driver, the GPUs and compiling. */
#include "base/fs.h"
#include "base/process.h"
#include "check/validate.h"
#include "check/verdict.h"
#include "doctor/bypass.h"
#include "doctor/diagnose.h"
#include "doctor/rules.h"
#include "machine/glibc.h"

#include <errno.h>
#include <sys/statvfs.h>

enum {
	LEAST_TEMPORARY_SPACE = 16 << 20, /* A small kernel takes about 5 MB. */
};

void rule_shared(const struct rule_run *at)
{
	array_each (finding, &at->observed->shared)
		if (str_eq(finding->code, at->code))
			findings_add_copy(at->out, finding);
}

void rule_wrong_driver_library(const struct rule_run *at)
{
	const struct finding *shared = findings_get(&at->observed->shared, at->code);
	if (!shared)
		return;
	auto_free char *dir = path_parent(str_or(at->observed->driver.library, "?/"));
	auto_free char *origin = rc_origin(&at->observed->rc, "LD_LIBRARY_PATH", dir);
	finding_copy_fix(flag(at, shared->severity, "%s%s", shared->message, origin), shared);
}

/* The runtime asks for libcuda.so.1, a name that the stub has only if someone added it. Numba asks
 * for libcuda.so, which it always has. */
void rule_stub(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	rule_wrong_driver_library(at);
	auto_free char *library = on_library_path(&observed->env, "libcuda.so.1");
	bool hides_driver = library && library_is_stub(library);
	if (!hides_driver)
		str_replace(&library, on_library_path(&observed->env, "libcuda.so"));
	/* Without a driver, the stub is what lets a build run the programs that it has linked. */
	if (findings_get(at->out, at->code) || !library || !library_is_stub(library) ||
	    (!hides_driver && observed->driver.state == DRIVER_ABSENT))
		return;
	auto_free char *dir = path_parent(library);
	auto_free char *origin = rc_origin(&observed->rc, "LD_LIBRARY_PATH", dir);
	fix_by_library_path(
	        flag(at, hides_driver ? SEVERITY_ERROR : SEVERITY_WARNING,
	             "LD_LIBRARY_PATH%s has the stub %s, which programs that ask for that name get in place of the driver",
	             origin, library),
	        &observed->env, dir);
}

static void fix_compiler(struct finding *finding, const struct observations *observed)
{
	const char *cxx = observed->pairing.compiler.cxx;
	auto_free char *flags = xasprintf("-ccbin=%s", str_or(cxx, ""));
	struct pairing_query query = { observed->settings, observed->toolkit, &observed->env,
		                       &observed->selection.project };
	if (!cxx) {
		finding_fix(finding, "%s", str_or(observed->no_pairing.hint, ""));
		pairing_remedy(finding, &query);
		return;
	}
	if (str_ends(str_or(observed->compiler_cause, ""), "FLAGS"))
		fix_variable(finding, observed->compiler_cause, flags);
	else if (nvcc_reads_ccbin_variable(observed->toolkit->version))
		fix_variable(finding, "NVCC_CCBIN", cxx);
	else
		fix_variable(finding, "NVCC_PREPEND_FLAGS", flags);
}

static void check_cmake_compiler(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	const char *name = env_get(&observed->guarded, "CUDAHOSTCXX");
	auto_compiler cmake = { 0 };
	if (!observed->in_force || str_empty(name) ||
	    !compiler_identify(&cmake, name, &observed->guarded))
		return;
	auto_free char *objection = toolkit_objection(observed, &cmake);
	auto_free char *origin = rc_origin(&observed->rc, "CUDAHOSTCXX", name);
	if (objection)
		fix_variable(flag(at, SEVERITY_WARNING, "%s; CMake takes it from CUDAHOSTCXX%s",
		                  objection, origin),
		             "CUDAHOSTCXX", NULL);
}

/* PyTorch judges $CXX or c++, and hands $CC to nvcc. */
static void check_extension_compiler(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	const struct framework *torch = &observed->frameworks.of[FRAMEWORK_TORCH];
	bool is_extension = observed->facts->builds_against[FRAMEWORK_TORCH].file != NULL;
	if ((!is_extension && !torch->cuda.count) || observed->selection.project.export_cc)
		return;
	auto_free char *objection = extension_objection(observed->toolkit, &observed->guarded);
	if (objection)
		cure_by_adding(
		        flag(at, is_extension ? SEVERITY_WARNING : SEVERITY_NOTE, "%s", objection),
		        &observed->setup, NULL, "export_cc=true");
}

void rule_host_compiler(const struct rule_run *at)
{
	const struct observations *observed = at->observed;
	if (!toolkit_can_compile(observed) || observed->compiler_withheld)
		return;
	const char *cause = str_or(observed->compiler_cause, "PATH");
	auto_free char *objection = toolkit_objection(observed, &observed->compiler);
	if (objection)
		fix_compiler(
		        flag(at, SEVERITY_ERROR, "%s; nvcc takes it from %s", objection, cause),
		        observed);
	else if (!observed->compiler.cxx && observed->no_pairing.message)
		fix_compiler(flag(at, SEVERITY_ERROR, "%s", observed->no_pairing.message),
		             observed);
	else if (!observed->compiler.cxx)
		fix_compiler(
		        flag(at, SEVERITY_ERROR,
		             "the host compiler that nvcc takes from %s is missing, or cannot compile C++",
		             cause),
		        observed);
	else {
		check_cmake_compiler(at);
		check_extension_compiler(at);
	}
}

/* Of the headers that the compiler sees: one from conda has a C library of its own. */
static struct version glibc_of_compiler(const struct observations *observed)
{
	static const char macro[] = "#define __GLIBC_MINOR__ ";
	auto_process run = { .argv = (const char *[]){ observed->compiler.cxx, "-dM", "-E", "-x",
		                                       "c++", "-include", "features.h", "/dev/null",
		                                       NULL },
		             .env = &observed->guarded,
		             .dir = "/",
		             .seconds = 20 };
	const char *found = process_succeeds(&run) ? strstr(strbuf_text(&run.output), macro) : NULL;
	return (struct version){ { 2, version_of(found ? found + strlen(macro) : NULL).part[0] },
		                 2 };
}

void rule_glibc_headers(const struct rule_run *at)
{

	const struct observations *observed = at->observed;
	const struct toolkit *toolkit = observed->toolkit;
	if (!toolkit_can_compile(observed) || !observed->compiler.cxx ||
	    (workspace_owns(observed->workspace, observed->compiler.cxx) &&
	     !path_within(observed->compiler.cxx, observed->settings->root)))
		return;
	auto_free char *path = path_join(toolkit->path, "include/crt/math_functions.h");
	auto_free char *header = fs_read_text(path, 4 << 20);
	struct version glibc = { 0 };
	for (size_t i = 0; header && i < GLIBC_CLASHES; i++) {
		const struct glibc_clash *clash = &glibc_clashes[i];
		auto_free char *name = xstrndup(clash->functions, strcspn(clash->functions, " "));
		auto_free char *unmended = xasprintf(" %s(double x);", name);
		if (!strstr(header, unmended))
			continue;
		glibc = glibc.count ? glibc : glibc_of_compiler(observed);
		if (!version_at_least(glibc, 2, clash->glibc_minor))
			continue;
		struct finding *finding =
		        flag(at, SEVERITY_ERROR,
		             "%s declares %s() unlike glibc 2.%u, so every compilation fails", path,
		             name, glibc.part[1]);
		glibc_remedy(finding, toolkit);
		finding_spell_remedy(finding);
		return;
	}
}

static const char *tmpdir_fault(const char *dir)
{
	struct statvfs disk;
	if (path_exists(dir) && !path_is_dir(dir))
		return strerror(ENOTDIR);
	if (access(dir, W_OK | X_OK) != 0)
		return strerror(errno);
	bool full = statvfs(dir, &disk) == 0 && disk.f_blocks &&
	            (uint64_t)disk.f_bavail * disk.f_frsize < LEAST_TEMPORARY_SPACE;
	return full ? "it has less than 16 MB free" : NULL;
}

void rule_tmpdir(const struct rule_run *at)
{
	const char *set = str_or(env_get(&at->observed->env, "TMPDIR"), NULL);
	const char *fault = tmpdir_fault(str_or(set, "/tmp"));
	if (!fault)
		return;
	auto_free char *origin = rc_origin(&at->observed->rc, "TMPDIR", str_or(set, ""));
	struct finding *finding =
	        flag(at, toolkit_can_compile(at->observed) ? SEVERITY_ERROR : SEVERITY_WARNING,
	             "nvcc cannot keep its temporary files in %s%s%s: %s", set ? "TMPDIR=" : "",
	             str_or(set, "/tmp"), origin, fault);
	if (set && !tmpdir_fault("/tmp"))
		fix_variable(finding, "TMPDIR", NULL);
	else
		finding_fix_by_shell(finding, "mkdir -p ~/tmp && export TMPDIR=~/tmp");
}
