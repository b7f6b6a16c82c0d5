/* The stand-in at a toolkit's bin/nvcc. It mends the call if the project says 'retarget', records
 * it under 'run', and starts NVIDIA's program. It adds nothing to nvcc's output, and what it cannot
 * understand goes to nvcc as it came. docs/retargeting.md has the rules. */
#include "watch.h"

#include "base/fs.h"
#include "machine/compilers.h"
#include "nvcc/host_compiler.h"
#include "nvcc/replay.h"
#include "nvcc/stand_in.h"

#include <stdio.h>
#include <sys/auxv.h>

/* The toolkit's directory. The path that we were started by keeps the user's spelling of it, which
 * nvcc writes into dependency files; but that path may be a link from elsewhere. */
static char *find_home(const char *started)
{
	auto_free char *bin = path_parent(str_or(started, "."));
	if (!str_eq(path_base(bin), "bin") || !path_has(bin, path_base(REAL_NVCC))) {
		auto_free char *self = path_self();
		str_replace(&bin, path_parent(self));
	}
	return path_parent(bin);
}

static void put_wrappers_first(struct strlist *env)
{
	const char *wrappers = env_get(env, HOST_PATH_VARIABLE);
	if (str_empty(wrappers))
		return;
	auto_free char *path =
	        xasprintf("%s%s", wrappers, str_or(env_get(env, "PATH"), "/usr/bin:/bin"));
	env_set(env, "PATH", path);
}

static void add_output(struct recorded_call *record, const char *here, const char *name)
{
	strlist_take(&record->outputs, *name == '/' ? xstrdup(name) : path_join(here, name));
}

static void note_files(struct recorded_call *record, const struct nvcc_call *call, const char *here)
{
	nvcc_call_sources(call, &record->sources);
	if (call->output) {
		add_output(record, here, call->output);
		return;
	}
	if (call->phase == PHASE_LINK)
		add_output(record, here, "a.out");
	strlist_each (source, &record->sources) {
		const char *name = path_base(source);
		const char *dot = strrchr(name, '.');
		auto_free char *object =
		        xasprintf("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
		if (call->phase == PHASE_COMPILE)
			add_output(record, here, object);
	}
}

/* Reads the call, and mends it. Returns whether it is one to record. */
static bool prepare(struct real_nvcc *real, struct recorded_call *record, char *const *arguments,
                    const char *home)
{
	auto_policy policy = { 0 };
	auto_nvcc_call call = { 0 };
	bool mends = policy_read(&policy, &real->env, home);
	bool reads_variables = !mends || nvcc_reads_flag_variables(policy.release);
	auto_free char *here = getcwd(NULL, 0);
	if (!here || !nvcc_call_parse(&call, arguments, reads_variables ? &real->env : NULL) ||
	    !images_of_call(&record->named, &record->named_shorthand, &call))
		return false;
	enum purpose purpose = purpose_of(&call, here);
	const struct nvcc_option *ccbin = nvcc_call_last(&call, OPTION_CCBIN);
	if (ccbin && !call.origins.items[ccbin->origin].variable)
		record->host_compiler = xstrdup(ccbin->value);
	record->phase = call.phase;
	note_files(record, &call, here);
	record->directory = xstrdup(here);
	replay_arguments(&call, &record->replay);
	images_of_call(&record->built, &record->built_shorthand, &call);
	if (mends && call.phase != PHASE_QUESTION) {
		retarget(&call, purpose, &policy, &record->built, &record->built_shorthand,
		         &record->changes);
		char *replaced = mend_host_compiler(&call, &policy, home, &real->env);
		record->host_compiler_replaced = replaced != NULL;
		if (replaced)
			str_replace(&record->host_compiler, replaced);
		while (real->argv.count > 1)
			strlist_remove(&real->argv, real->argv.count - 1);
		nvcc_call_write(&call, &real->argv, &real->env);
	}
	return purpose == PURPOSE_BUILD && !call.is_dry_run && !call.runs_program;
}

int main(int argc, char **argv)
{
	const char *started =
	        (const char *)getauxval(AT_EXECFN);    // NOLINT(performance-no-int-to-ptr)
	if (started && str_ends(started, REAL_NVCC)) { /* It would start itself for ever. */
		fprintf(stderr,
		        "cudaenv: error: '%s' is cudaenv's stand-in, and not NVIDIA's nvcc\n"
		        "cudaenv: hint: uninstall that toolkit, and install it from NVIDIA's own files\n",
		        started);
		return EXIT_FAILURE;
	}
	auto_free char *home = find_home(started);
	auto_real_nvcc real = { .program = path_join(home, REAL_NVCC) };
	auto_recorded_call record = { 0 };
	/* nvcc finds its toolkit through argv[0]. */
	strlist_take(&real.argv, path_join(home, "bin/nvcc"));
	for (int i = 1; i < argc; i++)
		strlist_add(&real.argv, argv[i]);
	env_load(&real.env);
	const char *journal_path = getenv(JOURNAL_VARIABLE);
	bool has_work = argc > 1 && (journal_path || getenv(POLICY_VARIABLE));
	bool is_recorded = has_work && prepare(&real, &record, argv + 1, home);
	put_wrappers_first(&real.env);

	auto_close int journal = is_recorded ? journal_open(journal_path) : -1;
	return journal < 0 ? become_nvcc(&real) : watch_nvcc(&real, &record, journal);
}
