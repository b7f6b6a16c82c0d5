/* The stages that need no GPU: complete, host compiler, compile and link. */
#include "check/stages.h"

#include "base/fs.h"
#include "check/leads.h"
#include "check/validate.h"
#include "machine/host.h"

static void suggest_repair(struct finding *finding, const struct toolkit *toolkit)
{
	if (!toolkit_is_installed(toolkit)) {
		finding_fix(finding, "repair that installation, or run 'cudaenv install %u.%u'",
		            toolkit->version.part[0], toolkit->version.part[1]);
		return;
	}
	finding_fix(finding, "run 'cudaenv verify --repair %s'", toolkit->name);
	finding_remedy(finding, "cudaenv", "verify", "--repair", toolkit->name);
}

const char *toolkit_lacks(const struct toolkit *toolkit, const char **role)
{
	static const struct {
		const char *pattern, *role;
	} needs[] = {
		{ "bin/nvcc", "the compiler driver" },
		{ "bin/nvcc.profile", "which tells nvcc where everything is" },
		{ "nvvm/bin/cicc", "the compiler for device code" },
		{ "nvvm/libdevice/libdevice*.bc", "the math library for device code" },
		{ "bin/ptxas", "the assembler" },
		{ "bin/cudafe++", "which separates host code from device code" },
		{ "bin/fatbinary", "which packs device code" },
		{ "bin/nvlink", "the linker for device code" },
		{ "include/cuda_runtime.h", "the runtime's header" },
		{ "include/cuda_fp16.h", "a header of the runtime" },
		{ "include/crt/host_config.h", "a header of the compiler" },
		{ "lib64/libcudart_static.a", "the static runtime" },
		{ "lib64/libcudart.so", "the shared runtime" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
		auto_strlist found = { 0 };
		path_glob(toolkit->path, needs[i].pattern, &found);
		*role = needs[i].role;
		if (!found.count)
			return needs[i].pattern;
	}
	return NULL;
}

bool stage_complete(struct verdict *verdict, const struct toolkit_use *use)
{
	const char *role = NULL;
	const char *lacking = toolkit_lacks(use->toolkit, &role);
	if (!lacking)
		return true;
	suggest_repair(verdict_fail(verdict, "toolkit", "toolkit-incomplete",
	                            "the toolkit is incomplete: it lacks %s, %s", lacking, role),
	               use->toolkit);
	verdict->evidence = xasprintf("%s/%s: No such file", use->toolkit->path, lacking);
	return false;
}

void stage_machine(struct verdict *verdict, const struct toolkit_use *use)
{
	auto_strlist env = { 0 };
	test_build_environment(&env, use, NULL);
	driver_probe(&verdict->driver, &env);
	verdict->results = xcalloc(verdict->driver.gpus.count, sizeof(*verdict->results));
	verdict->targets = toolkit_targets(use->toolkit, &env);
}

void glibc_remedy(struct finding *finding, const struct toolkit *toolkit)
{
	bool installed = toolkit_is_installed(toolkit);
	finding_remedy(finding, "env", "CUDAENV_GLIBC_FIX=on", "cudaenv",
	               installed ? "install" : "adopt",
	               installed ? toolkit->name : toolkit_origin(toolkit));
}

static void explain_glibc(struct verdict *verdict, const struct toolkit_use *use)
{
	const struct toolkit *toolkit = use->toolkit;
	struct version glibc = host_glibc();
	struct finding *finding =
	        verdict_fail(verdict, "compile", "glibc-headers",
	                     "the headers of CUDA %s clash with those of glibc %u.%u",
	                     toolkit->title, glibc.part[0], glibc.part[1]);
	if (toolkit_is_installed(toolkit))
		finding_fix(finding,
		            "run 'CUDAENV_GLIBC_FIX=on cudaenv install %s', which mends them",
		            toolkit->name);
	else
		finding_fix(finding, "run 'cudaenv adopt %s', which makes a mended view of it",
		            toolkit_origin(toolkit));
	glibc_remedy(finding, toolkit);
}

static void blame_compiler(struct finding *finding, const struct toolkit_use *use)
{
	struct pairing_query query = use_pairing_query(use);
	auto_free char *advice = pairing_advice(&query);
	finding_fix(finding, "%s", advice);
	pairing_remedy(finding, &query);
}

static void explain(struct verdict *verdict, const struct toolkit_use *use, const char *stage,
                    const struct process *run)
{
	auto_leads leads = { 0 };
	auto_strlist variables = { 0 };
	auto_free char *compiler = compiler_title(&verdict->pairing.compiler);
	leads_find(&leads, strbuf_text(&run->output), run->output.length);
	use_variables(use, &variables);
	auto_free char *names = strlist_join(&variables, " ");
	verdict->evidence = first_error(run);
	bool in_system_header =
	        strstr(verdict->evidence, "include/c++") || str_after(verdict->evidence, "/usr/");
	if (leads_have(&leads, LEAD_GLIBC_HEADERS))
		explain_glibc(verdict, use);
	else if (leads_have(&leads, LEAD_ARM_VECTORS))
		finding_fix(
		        verdict_fail(
		                verdict, stage, "glibc-headers",
		                "on Arm, CUDA %s cannot read the vector types in this glibc's bits/math-vector.h",
		                use->toolkit->title),
		        "use 12.5 or later: run 'cudaenv install \">=12.5,<13\"'");
	else if (leads_have(&leads, LEAD_DISK_FULL))
		finding_fix(verdict_fail(verdict, stage, "build-failed",
		                         "the disk that holds the root is full"),
		            "free some space, then run 'cudaenv check'");
	else if (leads_have(&leads, LEAD_HOST_COMPILER) ||
	         (in_system_header && str_eq(stage, "compile")))
		blame_compiler(verdict_fail(verdict, stage, "host-compiler",
		                            "CUDA %s does not work with %s (%s)",
		                            use->toolkit->title, compiler,
		                            verdict->pairing.compiler.cxx),
		               use);
	else if (strpbrk(use->toolkit->path, "\"$`\\\n"))
		finding_fix(
		        verdict_fail(
		                verdict, stage, "build-failed",
		                "nvcc hands its own path to a shell, and cannot work from a directory with \", $, ` or \\ in its name"),
		        "set CUDAENV_ROOT to a plainer directory, and install there");
	else if (variables.count)
		finding_fix(
		        verdict_fail(verdict, stage, "build-failed",
		                     "the test program does not %s with %s, under this shell's %s",
		                     stage, compiler, names),
		        "try again after 'unset %s'", names);
	else
		suggest_repair(verdict_fail(verdict, stage, "build-failed",
		                            "the test program does not %s with %s", stage,
		                            compiler),
		               use->toolkit);
}

/* nvcc -v shows which gcc its front end imitates. With another than the one that preprocesses,
 * small programs compile and the C++ library's larger headers do not. */
static bool is_set_up_for_pairing(struct verdict *verdict, const struct toolkit_use *use,
                                  const struct process *run)
{
	static const char option[] = "--gnu_version=";
	const struct compiler *compiler = &verdict->pairing.compiler;
	const char *found = strstr(strbuf_text(&run->output), option);
	unsigned major = version_of(found ? found + strlen(option) : NULL).part[0] / 10000;
	if (!found || compiler->clang || major == compiler->version.part[0])
		return true;
	auto_free char *title = compiler_title(compiler);
	struct finding *finding =
	        verdict_fail(verdict, "compile", "host-compiler",
	                     "nvcc %s is set up for gcc %u, and not for the chosen %s",
	                     use->toolkit->name, major, title);
	finding_fix(finding, "make that compiler the gcc on PATH, or %s this toolkit again",
	            toolkit_is_installed(use->toolkit) ? "uninstall and install" : "adopt");
	verdict->evidence = xasprintf("%.*s", (int)strcspn(found, " \n"), found);
	return false;
}

/* The static runtime is what users get from plain nvcc; the shared one shows which library the
 * loader finds. */
static bool link_both(struct verdict *verdict, const struct test_build *test, const char *gencode)
{
	auto_free char *plain = xasprintf("%s check.o -ldl -o check", gencode);
	auto_free char *shared =
	        xasprintf("%s -cudart shared check.o -ldl -o check-shared", gencode);
	struct process runs[2] = { 0 };
	const struct process *failed = test_build_nvcc_both(test, plain, shared, runs);
	if (failed)
		explain(verdict, test->use, "link", failed);
	process_release(&runs[0]);
	process_release(&runs[1]);
	return !failed;
}

/* What the test program is built for, whatever toolkit builds it. */
static char *test_purpose(const struct verdict *verdict)
{
	auto_free char *gencode = gencode_flags(verdict->targets, &verdict->driver);
	return xasprintf("%s %s %s", gencode, str_or(verdict->driver.release, ""),
	                 asset_text("kernels/check.cu"));
}

/* Beside the toolkit's files, this is all that decides the compiled object. */
static char *conditions_of(const struct verdict *verdict)
{
	auto_free char *purpose = test_purpose(verdict);
	return xasprintf("%s %s", verdict->pairing.compiler.cxx, purpose);
}

static bool take_precompiled(const struct verdict *verdict, const struct test_build *test)
{
	const struct precompiled *ready = test->use->precompiled;
	auto_free char *conditions = conditions_of(verdict);
	auto_free char *path = path_join(test->dir, "check.o");
	auto_error unwritten = { 0 }; /* Compiling meets the same fault, and reports it. */
	return ready && str_eq(strbuf_text(&ready->conditions), conditions) &&
	       fs_write(path, ready->object.data, ready->object.length, 0644, &unwritten);
}

static bool compile(struct verdict *verdict, const struct test_build *test)
{
	auto_free char *gencode = gencode_flags(verdict->targets, &verdict->driver);
	auto_free char *arguments = xasprintf("%s -v -c check.cu -o check.o", gencode);
	auto_process run = { 0 };
	if (test_build_nvcc(test, arguments, &run))
		return is_set_up_for_pairing(verdict, test->use, &run);
	explain(verdict, test->use, "compile", &run);
	return false;
}

/* Tries the verdict's pairing. */
static bool build(struct verdict *verdict, struct test_build *test, const struct toolkit_use *use,
                  bool fresh, struct error *err)
{
	auto_free char *gencode = gencode_flags(verdict->targets, &verdict->driver);
	auto_free char *purpose = test_purpose(verdict);
	if (!test_build_open(test, use, &verdict->pairing, purpose, err))
		return false;
	if (!fresh && test_build_find(test))
		return true;
	if (!fs_remove(test->dir, err) || !test_build_add_source(test, "check.cu", err))
		return false;
	return (take_precompiled(verdict, test) || compile(verdict, test)) &&
	       link_both(verdict, test, gencode) && test_build_finish(test, err);
}

bool precompile(const struct toolkit_use *use, const char *dir)
{
	struct pairing_query query = use_pairing_query(use);
	auto_verdict verdict = { 0 };
	auto_error err = { 0 };
	auto_test_build test = { use, .dir = xstrdup(dir) };
	stage_machine(&verdict, use);
	if (!pairing_first(&verdict.pairing, &query, &err) ||
	    !pairing_store(&verdict.pairing, &query, &err))
		return false;
	test_build_environment(&test.env, use, &verdict.pairing);
	auto_free char *conditions = conditions_of(&verdict);
	auto_free char *path = path_join(dir, "conditions");
	return test_build_add_source(&test, "check.cu", &err) && compile(&verdict, &test) &&
	       fs_write_text(path, conditions, 0644, &err);
}

void precompiled_read(struct precompiled *precompiled, const char *dir)
{
	enum {
		FILE_LIMIT = 16 << 20
	};
	auto_free char *object = path_join(dir, "check.o");
	auto_free char *conditions = path_join(dir, "conditions");
	auto_error err = { 0 };
	if (fs_read(object, FILE_LIMIT, &precompiled->object, &err))
		fs_read(conditions, FILE_LIMIT, &precompiled->conditions, &err);
}

static void forget_failure(struct verdict *verdict)
{
	findings_release(&verdict->findings);
	str_replace(&verdict->evidence, NULL);
	verdict->stage = NULL;
}

static bool try_compiler(struct verdict *verdict, struct test_build *test,
                         const struct toolkit_use *use, const struct compiler *compiler, bool fresh,
                         struct error *err)
{
	struct pairing_query query = use_pairing_query(use);
	pairing_make(&verdict->pairing, &query, compiler);
	return pairing_store(&verdict->pairing, &query, err) &&
	       build(verdict, test, use, fresh, err);
}

bool stage_build(struct verdict *verdict, struct test_build *test, const struct toolkit_use *use,
                 bool fresh, struct error *err)
{
	struct pairing_query query = use_pairing_query(use);
	if (!fresh && pairing_recall(&verdict->pairing, &query) &&
	    build(verdict, test, use, false, err))
		return true;
	if (err->message)
		return false;
	forget_failure(verdict);

	auto_compilers candidates = { 0 };
	auto_error none = { 0 };
	if (!pairing_first(&verdict->pairing, &query, &none)) {
		pairing_release(&verdict->pairing);
		struct finding *finding =
		        verdict_fail(verdict, "host compiler", "host-compiler", "%s", none.message);
		finding_fix(finding, "%s", none.hint);
		pairing_remedy(finding, &query);
		return false;
	}
	if (pairing_store(&verdict->pairing, &query, err) && build(verdict, test, use, fresh, err))
		return true;
	if (!findings_get(&verdict->findings, "host-compiler"))
		return false;

	/* If none works, the first one's failure is the one to report. */
	pairing_candidates(&candidates, &query, &none);
	for (size_t i = 1; i < candidates.count && !err->message; i++) {
		auto_verdict other = { .targets = xstrdup(verdict->targets) };
		other.driver = verdict->driver;
		bool works = try_compiler(&other, test, use, &candidates.items[i], fresh, err);
		other.driver = (struct driver){ 0 };
		if (works) {
			forget_failure(verdict);
			return pairing_recall(&verdict->pairing, &query);
		}
	}
	if (!err->message)
		pairing_store(&verdict->pairing, &query, err);
	return false;
}
