#include "unit.h"

#include "nvcc/journal.h"

#define CUDA_11_8 "11.8", "35,37,50,52,53,60,61,62,70,72,75,80,86,87,89,90"
#define CUDA_12_9 "12.9", "50,52,53,60,61,62,70,72,75,80,86,87,89,90,100,101,103,120,121"
#define CUDA_13_0 "13.0", "75,80,86,87,88,89,90,100,103,110,120,121"

/* The images that a line asks for, or "refused". */
static char *read_line(const char *line, const struct strlist *env)
{
	auto_strlist words = { 0 };
	auto_nvcc_call call = { 0 };
	auto_images images = { 0 };
	enum shorthand shorthand;
	strlist_words(&words, line, " ");
	if (!nvcc_call_parse(&call, words.items, env) ||
	    !images_of_call(&images, &shorthand, &call))
		return xstrdup("refused");
	return images_text(&images);
}

static void spellings(void)
{
	static const char *const cases[][2] = {
		{ "-arch=sm_80", "compute_80:sm_80 compute_80:compute_80" },
		{ "--gpu-architecture compute_80", "compute_80:compute_80" },
		{ "-arch sm_60 -arch=compute_80", "compute_80:compute_80" },
		{ "-arch=compute_60 -code=sm_60,sm_61 --gpu-code sm_70",
		  "compute_60:sm_60 compute_60:sm_61 compute_60:sm_70" },
		{ "-gencode arch=compute_60,code=sm_61", "compute_60:sm_61" },
		{ "-gencode=code=sm_61,arch=compute_60", "compute_60:sm_61" },
		{ "--generate-code=arch=compute_86,code=[compute_86,sm_86]",
		  "compute_86:compute_86 compute_86:sm_86" },
		{ "-gencode arch=compute_86,code=\"sm_86,sm_89\"",
		  "compute_86:sm_86 compute_86:sm_89" },
		{ "-gencode arch=compute_90a,code=sm_90a", "compute_90a:sm_90a" },
		{ "-gencode arch=compute_80,code=lto_80", "compute_80:lto_80" },
		{ "-Xcompiler -arch=sm_20 -D -arch=sm_30 -o -arch=sm_35", "" },
		{ "-arch=80", "refused" },
		{ "-arch", "refused" },
		{ "-code=sm_80", "refused" },
		{ "-gencode arch=sm_80,code=sm_80", "refused" },
		{ "-gencode arch=compute_80", "refused" },
		{ "-optf /no/such/file", "refused" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		SAME_FREE(read_line(cases[i][0], NULL), cases[i][1]);
}

static void variables(void)
{
	auto_strlist env = { 0 };
	env_set(&env, PREPEND_VARIABLE, "-arch=compute_60 -gencode arch=compute_70,code=sm_70");
	SAME_FREE(read_line("-arch=compute_61", &env), "compute_70:sm_70 compute_61:compute_61");
	env_set(&env, APPEND_VARIABLE, "-arch compute_80");
	SAME_FREE(read_line("-arch=compute_61", &env), "compute_70:sm_70 compute_80:compute_80");
}

struct rule_case {
	const char *release, *targets, *gpus;
	const char *line, *mended; /* NULL: it stays as it is */
};

static void check_rules(enum retarget mode, const char *arch, const struct rule_case *cases,
                        size_t count)
{
	for (const struct rule_case *one = cases; one < cases + count; one++) {
		auto_policy policy = { mode, version_of(one->release), .ptx_runs = true };
		auto_strlist words = { 0 };
		auto_strlist written = { 0 };
		auto_strlist env = { 0 };
		auto_nvcc_call call = { 0 };
		auto_recorded_call record = { 0 };
		sm_list_parse(&policy.targets, one->targets);
		sm_list_parse(&policy.gpus, one->gpus);
		strlist_words(&policy.arch, arch, ",");
		strlist_words(&words, one->line, " ");
		CU_ASSERT(nvcc_call_parse(&call, words.items, &env) &&
		          images_of_call(&record.built, &record.built_shorthand, &call));
		retarget(&call, purpose_of(&call, "/src"), &policy, &record.built,
		         &record.built_shorthand, &record.changes);
		nvcc_call_write(&call, &written, &env);
		SAME_FREE(strlist_join(&written, " "), str_or(one->mended, one->line));
	}
}

static void right_calls_stay(void)
{
	static const struct rule_case cases[] = {
		{ CUDA_12_9, "89", "-c k.cu -arch=sm_89", NULL },
		{ CUDA_12_9, "89", "-c k.cu -gencode arch=compute_80,code=sm_80", NULL },
		{ CUDA_12_9, "120", "-c k.cu -arch sm_52", NULL },
		{ CUDA_12_9, "89", "-c k.cu", NULL },
		{ CUDA_12_9, "89", "-c k.cu -arch=all-major", NULL },
		{ CUDA_12_9, "89", "-c k.cu -arch=native", NULL },
		{ CUDA_12_9, "", "-c k.cu -gencode arch=compute_60,code=sm_60", NULL },
	};
	check_rules(RETARGET_TRUE, "", cases, ARRAY_SIZE(cases));
}

static void code_is_added(void)
{
	static const struct rule_case cases[] = {
		{ CUDA_11_8, "90", "k.cu -gencode arch=compute_35,code=sm_35",
		  "k.cu -gencode arch=compute_35,code=sm_35 -gencode=arch=compute_35,code=sm_90" },
		{ CUDA_11_8, "120", "k.cu -gencode arch=compute_35,code=sm_35",
		  "k.cu -gencode arch=compute_35,code=sm_35 -gencode=arch=compute_35,code=compute_35" },
		{ CUDA_12_9, "89,120", "-dlink k.o -arch=compute_61 -code=sm_61",
		  "-dlink k.o -arch=compute_61 -code=sm_61 -gencode=arch=compute_61,code=sm_89 -gencode=arch=compute_61,code=sm_120" },
		{ CUDA_12_9, "89",
		  "k.cu -gencode=arch=compute_60,code=sm_60 -gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_90,code=sm_90",
		  "k.cu -gencode=arch=compute_60,code=sm_60 -gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_70,code=sm_89" },
		{ CUDA_11_8, "120", "k.cu -arch=native",
		  "k.cu -gencode=arch=compute_90,code=compute_90" },
	};
	check_rules(RETARGET_TRUE, "", cases, ARRAY_SIZE(cases));
}

static void lacking_targets_go(void)
{
	static const struct rule_case cases[] = {
		{ CUDA_12_9, "89", "k.cu -gencode arch=compute_20,code=sm_20 -arch=sm_52",
		  "k.cu -arch=sm_52" },
		{ CUDA_12_9, "", "k.cu -arch=sm_35",
		  "k.cu -gencode=arch=compute_50,code=sm_50 -gencode=arch=compute_50,code=compute_50" },
		{ CUDA_13_0, "90", "k.cu -gencode arch=compute_37,code=sm_37",
		  "k.cu -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_75,code=sm_90" },
		{ CUDA_11_8, "86", "k.cu -gencode arch=compute_80,code=[sm_80,sm_120]",
		  "k.cu -gencode=arch=compute_80,code=sm_80" },
		{ CUDA_12_9, "89", "k.cu -dlto -arch=sm_35", "k.cu -dlto -arch=sm_50" },
		{ CUDA_12_9, "89", "k.cu -arch=sm_20 -arch=sm_80", "k.cu -arch=sm_80" },
	};
	check_rules(RETARGET_TRUE, "", cases, ARRAY_SIZE(cases));
}

static void meaning_is_kept(void)
{
	static const struct rule_case cases[] = {
		{ CUDA_12_9, "120", "k.cu -gencode arch=compute_90a,code=sm_90a", NULL },
		{ CUDA_11_8, "90", "k.cu -gencode arch=compute_90a,code=sm_90a", NULL },
		{ CUDA_12_9, "80", "k.cu -gencode arch=compute_90,code=sm_90", NULL },
		{ CUDA_12_9, "89", "-cubin k.cu -arch=sm_60", NULL },
		{ CUDA_12_9, "89", "-ptx k.cu -arch=sm_35", NULL },
		{ CUDA_12_9, "89", "--version -arch=sm_35", NULL },
		{ CUDA_12_9, "89", "-v __cmake_determine_cuda", NULL },
		{ CUDA_12_9, "89", "--keep -v CMakeCUDACompilerId.cu", NULL },
		{ CUDA_12_9, "89", "-c conftest.cu -arch=sm_35", NULL },
	};
	check_rules(RETARGET_TRUE, "89", cases, ARRAY_SIZE(cases));
}

static void arch_fills_in(void)
{
	static const struct rule_case cases[] = {
		{ CUDA_12_9, "80,90", "k.o",
		  "k.o -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90" },
	};
	check_rules(RETARGET_TRUE, "80,90+PTX", cases, ARRAY_SIZE(cases));
}

static void only_narrows(void)
{
	static const struct rule_case cases[] = {
		{ CUDA_13_0, "89",
		  "k.cu -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90",
		  "k.cu -gencode arch=compute_86,code=sm_86" },
		{ CUDA_13_0, "90", "k.cu -arch=all", "k.cu -gencode=arch=compute_90,code=sm_90" },
		{ CUDA_12_9, "90", "k.cu -gencode arch=compute_60,code=sm_60",
		  "k.cu -gencode=arch=compute_60,code=sm_90" },
		{ CUDA_13_0, "80", "k.cu -gencode arch=compute_90a,code=sm_90a", NULL },
		{ CUDA_13_0, "", "k.cu -arch=all", NULL },
	};
	check_rules(RETARGET_ONLY, "", cases, ARRAY_SIZE(cases));
}

static void journal_round_trip(void)
{
	auto_error err = { 0 };
	auto_journal journal = { 0 };
	auto_recorded_call call = { .status = 2, .errors = xstrdup("one\n\ttwo\\\377") };
	strlist_add(&call.sources, "a b\n.cu");
	images_add(&call.built, 60, CODE_MACHINE, 89);
	CU_ASSERT(journal_create(&journal, &err));
	auto_close int fd = journal_open(journal.path);
	journal_append(fd, &call);
	journal_read(&journal);
	CU_ASSERT_EQUAL(journal.count, 1);
	if (!journal.count)
		return;
	CU_ASSERT_EQUAL(journal.items[0].status, 2);
	SAME(journal.items[0].errors, call.errors);
	SAME(journal.items[0].sources.items[0], "a b\n.cu");
	SAME_FREE(images_text(&journal.items[0].built), "compute_60:sm_89");
}

CU_TestInfo nvcc_tests[] = {
	{ "every spelling of a target is read, and a wrong one is not", spellings },
	{ "the flag variables count in nvcc's order", variables },
	{ "a call that serves the GPUs stays as it is", right_calls_stay },
	{ "code for a GPU is made from the call's own virtual target", code_is_added },
	{ "a target that the toolkit lacks is left out", lacking_targets_go },
	{ "probes, one-target outputs and code for one GPU keep their meaning", meaning_is_kept },
	{ "a call with no target gets those of arch", arch_fills_in },
	{ "only keeps what a wanted GPU would run", only_narrows },
	{ "a recorded call reads back as it was", journal_round_trip },
	CU_TEST_INFO_NULL,
};
