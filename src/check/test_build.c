#include "check/test_build.h"

#include "base/fs.h"
#include "machine/releases.h"
#include "nvcc/journal.h"
#include "select/hosts.h"

#include <stdio.h>

#define FINISHED "built"

enum {
	COMPILE_SECONDS = 300,
	RUN_SECONDS = 120,
};

void test_build_environment(struct strlist *env, const struct toolkit_use *use,
                            const struct pairing *pairing)
{
	/* With the library path on: a verdict is about the toolkit, not about a Python environment.
	 */
	auto_activated active = { 0 };
	activate(&active,
	         &(struct activation){ use->settings, use->toolkit,
	                               &(struct project){ .library_path = TRISTATE_ON },
	                               .pairing = pairing },
	         use->base);
	strlist_release(env);
	env_copy(env, &active.env);
	/* Messages that we can read, and no file outside the root. */
	env_set(env, "LC_ALL", "C");
	env_set(env, "TMPDIR", ".");
	env_set(env, "CUDA_CACHE_DISABLE", "1");
	env_set(env, JOURNAL_VARIABLE, NULL); /* Validation may happen within a build. */
	env_set(env, "CUDA_FORCE_PTX_JIT", NULL);
	env_set(env, "CUDA_DISABLE_PTX_JIT", NULL);
}

bool test_build_open(struct test_build *test, const struct toolkit_use *use,
                     const struct pairing *pairing, const char *purpose, struct error *err)
{
	auto_strbuf key = { 0 };
	use_stamp(&key, use, pairing);
	use_stamp_variables(&key, use);
	strbuf_puts(&key, purpose);
	auto_free char *compiler = compiler_title(&pairing->compiler);
	strbuf_puts(&key, compiler);
	auto_free char *fingerprint = str_fingerprint(strbuf_text(&key));
	auto_free char *host = host_dir(use->settings->root, use->toolkit->name);
	test->use = use;
	str_replace(&test->dir, xasprintf("%s/build-%s", host, fingerprint));
	test_build_environment(&test->env, use, pairing);
	return fs_mkdirs(test->dir, err);
}

static char *common_place(const struct test_build *test)
{
	auto_free char *dir = any_host_dir(test->use->settings->root, test->use->toolkit->name);
	return path_join(dir, path_base(test->dir));
}

bool test_build_find(struct test_build *test)
{
	auto_free char *common = common_place(test);
	if (path_has(test->dir, FINISHED))
		return true;
	if (!path_has(common, FINISHED))
		return false;
	rmdir(test->dir);
	str_replace(&test->dir, str_steal(&common));
	return true;
}

bool test_build_finish(struct test_build *test, struct error *err)
{
	auto_free char *mark = path_join(test->dir, FINISHED);
	auto_free char *common = common_place(test);
	auto_free char *parent = path_parent(common);
	/* If the build cannot be shared with other hosts, it serves this one where it is. */
	auto_error ignored = { 0 };
	if (!fs_write_text(mark, "", 0644, err))
		return false;
	/* Never in place of one that another host may be running. */
	if (fs_mkdirs(parent, &ignored) && rename(test->dir, common) == 0)
		str_replace(&test->dir, str_steal(&common));
	return true;
}

void test_build_release(struct test_build *test)
{
	free(test->dir);
	strlist_release(&test->env);
	*test = (struct test_build){ 0 };
}

bool test_build_add_source(const struct test_build *test, const char *name, struct error *err)
{
	auto_free char *asset = path_join("kernels", name);
	auto_free char *path = path_join(test->dir, name);
	return fs_write_text(path, asset_text(asset), 0644, err);
}

static bool run_in(const char *dir, const struct strlist *env, const struct strlist *argv,
                   int seconds, struct process *run)
{
	process_release(run);
	*run = (struct process){
		.argv = (const char *const *)argv->items, .env = env, .dir = dir, .seconds = seconds
	};
	bool succeeded = process_succeeds(run);
	run->argv = NULL;
	run->env = NULL;
	return succeeded;
}

static void nvcc_command(struct strlist *argv, const struct toolkit *toolkit, const char *arguments)
{
	strlist_addf(argv, "%s/bin/nvcc", toolkit->path);
	strlist_add(argv, "-Wno-deprecated-gpu-targets");
	if (!version_at_least(toolkit->version, 11, 0))
		strlist_add(argv, "-std=c++11");
	strlist_words(argv, arguments, " ");
}

bool test_build_nvcc(const struct test_build *test, const char *arguments, struct process *run)
{
	auto_strlist argv = { 0 };
	nvcc_command(&argv, test->use->toolkit, arguments);
	return run_in(test->dir, &test->env, &argv, COMPILE_SECONDS, run);
}

const struct process *test_build_nvcc_both(const struct test_build *test, const char *first,
                                           const char *second, struct process runs[2])
{
	struct strlist commands[2] = { 0 };
	const struct process *failed = NULL;
	for (size_t i = 0; i < 2; i++) {
		nvcc_command(&commands[i], test->use->toolkit, i ? second : first);
		runs[i] = (struct process){ .argv = (const char *const *)commands[i].items,
			                    .env = &test->env,
			                    .dir = test->dir,
			                    .seconds = COMPILE_SECONDS };
	}
	processes_run(runs, 2);
	for (size_t i = 2; i-- > 0;) {
		runs[i].argv = NULL;
		strlist_release(&commands[i]);
		if (runs[i].status != 0 || runs[i].timed_out)
			failed = &runs[i];
	}
	return failed;
}

bool test_build_run(const struct test_build *test, const char *command, const char *setting,
                    struct process *run)
{
	auto_strlist argv = { 0 };
	auto_strlist env = { 0 };
	strlist_words(&argv, command, " ");
	env_copy(&env, &test->env);
	if (setting)
		strlist_add(&env, setting);
	return run_in(test->dir, &env, &argv, RUN_SECONDS, run);
}

char *gencode_flags(const char *targets, const struct driver *driver)
{
	auto_strlist flags = { 0 };
	const char *last = targets ? strrchr(targets, ' ') : NULL;
	int newest = str_to_int(last ? last + 1 : str_or(targets, ""));
	array_each (gpu, &driver->gpus) {
		int sm = target_for(targets, gpu->sm);
		auto_free char *flag =
		        xasprintf("-gencode=arch=compute_%d,code=[sm_%d,compute_%d]", sm, sm, sm);
		if (sm)
			strlist_add_once(&flags, flag);
		/* For a GPU that is newer than the toolkit, the driver compiles this. */
		auto_free char *ptx =
		        xasprintf("-gencode=arch=compute_%d,code=compute_%d", newest, newest);
		if (!sm && newest && newest < gpu->sm)
			strlist_add_once(&flags, ptx);
	}
	strlist_sort(&flags);
	return strlist_join(&flags, " ");
}

char *toolkit_targets(const struct toolkit *toolkit, const struct strlist *env)
{
	/* Before 11.1 only the help text names them. */
	static const char *const options[] = { "--list-gpu-code", "--help" };
	auto_strlist numbers = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(options) && !numbers.count; i++) {
		auto_strlist argv = { 0 };
		auto_strlist words = { 0 };
		auto_process run = { 0 };
		strlist_addf(&argv, "%s/bin/nvcc", toolkit->path);
		strlist_add(&argv, options[i]);
		if (run_in(NULL, env, &argv, RUN_SECONDS, &run))
			strlist_words(&words, strbuf_text(&run.output), " \t\n,'.");
		strlist_each (word, &words)
			if (str_to_int(str_after(word, "sm_")))
				strlist_add_once(&numbers, word + strlen("sm_"));
	}
	version_sort(&numbers);
	return strlist_join(&numbers, " ");
}

char *first_error(const struct process *run)
{
	static const char *const signs[] = { "error",       "fatal",
		                             "not found",   "undefined reference",
		                             "cannot ",     "denied",
		                             "no such file" };
	if (run->timed_out)
		return xasprintf("it was stopped after %d seconds", run->seconds);
	auto_strlist lines = { 0 };
	strlist_words(&lines, strbuf_text(&run->output), "\n");
	for (size_t i = lines.count; i-- > 0;)
		if (str_after(lines.items[i], "#$ ") ||
		    str_after(lines.items[i], "# --error")) /* from nvcc -v */
			strlist_remove(&lines, i);
	strlist_each (line, &lines)
		for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
			if (strcasestr(line, signs[i]) && !strstr(line, "warning"))
				return xstrndup(line, 400);
	if (lines.count && run->status < 128)
		return xstrndup(lines.items[0], 400);
	return run->status > 128 ? xasprintf("it was killed by signal %d", run->status - 128)
	                         : xasprintf("it ended with status %d", run->status);
}
