#include "compare/trial.h"

#include "base/fs.h"
#include "base/process.h"
#include "machine/binary.h"
#include "select/root.h"

#include <stdio.h>
#include <time.h>

enum {
	LOG_LIMIT = 256 << 20,
	OLDEST_CURRENT_TARGET = 75,
};

static int by_size(const void *a, const void *b)
{
	double first = *(const double *)a;
	double second = *(const double *)b;
	return (first > second) - (first < second);
}

struct summary samples_summary(const struct samples *samples)
{
	size_t count = samples->count;
	if (!count)
		return (struct summary){ 0 };
	auto_free double *sorted = xcalloc(count, sizeof(double));
	memcpy(sorted, samples->items, count * sizeof(double));
	qsort(sorted, count, sizeof(double), by_size);
	return (struct summary){ (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[0],
		                 sorted[count - 1] };
}

static char *new_directory(const char *root, struct error *err)
{
	char stamp[32];
	time_t now = time(NULL);
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime(&now));
	auto_free char *parent = path_join(root, "comparisons");
	auto_free char *dir = xasprintf("%s/%s-XXXXXX", parent, stamp);
	if (!root_create(root, err) || !fs_mkdirs(parent, err) ||
	    (!mkdtemp(dir) && !error_errno(err, "cannot create a directory in '%s'", parent)))
		return NULL;
	return str_steal(&dir);
}

bool trials_open(struct trials *trials, const char *root, const char *dir, struct error *err)
{
	trials->dir = dir ? path_resolve(dir) : new_directory(root, err);
	bool ready = trials->dir && fs_mkdirs(trials->dir, err);
	auto_free char *unique = str_unique();
	if (ready)
		trials->scratch = xasprintf("%s/.cudaenv-%s", trials->dir, unique);
	ready = ready && fs_mkdirs(trials->scratch, err);
	array_each (trial, trials) {
		trial->log = ready ? xasprintf("%s/%s.log", trials->dir, trial->name) : NULL;
		ready = ready && fs_write(trial->log, "", 0, 0644, err);
	}
	return ready || error_hint(err, "name a directory that you can write to with --logs");
}

void trials_release(struct trials *trials)
{
	array_each (trial, trials) {

		free(trial->name);
		strlist_release(&trial->env);
		free(trial->nvcc);
		free(trial->targets);
		free(trial->log);
		kernels_release(&trial->kernels);
		free(trial->program);
		free(trial->runs.items);
		free(trial->output);
	}
	if (trials->scratch)
		fs_try_remove(trials->scratch);
	free(trials->scratch);
	free(trials->items);
	free(trials->dir);
	*trials = (struct trials){ 0 };
}

/* Runs one step, and gives its time. A shell opens the files, so that they fill as it runs and
 * survive an interruption. `output` takes stdout apart from the log, if it is not NULL. */
static double step(const struct trials *trials, struct trial *trial, const char *name,
                   char *const *words, const char *output)
{
	auto_strlist argv = { 0 };
	strlist_words(&argv, "/bin/sh -c", " ");
	strlist_add(&argv, output ? "exec 2>>\"$1\" >\"$2\"; shift 2; exec \"$@\""
	                          : "exec >>\"$1\" 2>&1; shift; exec \"$@\"");
	strlist_add(&argv, "cudaenv");
	strlist_add(&argv, trial->log);
	if (output)
		strlist_add(&argv, output);
	for (; *words; words++)
		strlist_add(&argv, *words);
	auto_process run = { .argv = (const char *const *)argv.items,
		             .env = &trial->env,
		             .seconds = trials->seconds };
	double start = clock_seconds();
	if (!process_succeeds(&run)) {
		trial->status = run.status;
		trial->failed_at = name;
		trial->timed_out = run.timed_out;
	}
	return clock_seconds() - start;
}

void trial_command(const struct trials *trials, struct trial *trial, char *const *words)
{
	trial->seconds = step(trials, trial, "command", words, NULL);
}

/* The flags follow the input, where a linker wants its libraries. */
static double run_nvcc(const struct trials *trials, struct trial *trial, const char *input,
                       const char *output, const struct strlist *flags)
{
	bool compiling = str_ends(output, ".o");
	auto_strlist argv = { 0 };
	strlist_add(&argv, trial->nvcc);
	strlist_words(&argv, compiling ? "-Xptxas -v -c" : "", " ");
	strlist_add(&argv, input);
	strlist_each (word, flags)
		strlist_add(&argv, word);
	strlist_add(&argv, "-o");
	strlist_add(&argv, output);
	return step(trials, trial, compiling ? "compile" : "link", argv.items, NULL);
}

void trial_build(const struct trials *trials, struct trial *trial, const char *source,
                 const struct strlist *flags)
{
	auto_free char *object = xasprintf("%s/%s.o", trials->scratch, trial->name);
	trial->seconds = run_nvcc(trials, trial, source, object, flags);
	auto_free char *log = trial->failed_at ? NULL : fs_read_text(trial->log, LOG_LIMIT);
	kernels_parse(&trial->kernels, log);
	kernels_demangle(&trial->kernels, &trial->env);

	auto_binary binary = { 0 };
	if (!trial->failed_at && binary_try_read(&binary, object, true) && binary.has_main) {
		auto_free char *program = xasprintf("%s/%s.program", trials->scratch, trial->name);
		run_nvcc(trials, trial, object, program, flags);
		trial->program = trial->failed_at ? NULL : str_steal(&program);
	}
}

static bool same_content(const char *a, const char *b)
{
	auto_close int first = open(a, O_RDONLY | O_CLOEXEC);
	auto_close int second = open(b, O_RDONLY | O_CLOEXEC);
	for (;;) {
		char ours[16384];
		char theirs[sizeof(ours)];
		ssize_t got = read(first, ours, sizeof(ours));
		if (got < 0 || read(second, theirs, sizeof(theirs)) != got ||
		    memcmp(ours, theirs, (size_t)got) != 0)
			return false;
		if (!got)
			return true;
	}
}

static void run_once(const struct trials *trials, struct trial *trial,
                     const struct strlist *arguments)
{
	/* One name for all, since a program may print its own. */
	auto_free char *program = path_join(trials->scratch, "program");
	auto_strlist argv = { 0 };
	strlist_add(&argv, program);
	strlist_each (word, arguments)
		strlist_add(&argv, word);

	if (rename(trial->program, program) != 0)
		str_replace(&argv.items[0], xstrdup(trial->program));
	if (!trial->output) {
		trial->output = xasprintf("%s/%s.out", trials->dir, trial->name);
		step(trials, trial, "run", argv.items, trial->output);
	} else {
		auto_free char *again = path_join(trials->scratch, "again");
		double seconds = step(trials, trial, "run", argv.items, again);
		*array_push(&trial->runs) = seconds;
		trial->unsteady = trial->unsteady || !same_content(trial->output, again);
	}
	rename(argv.items[0], trial->program);
}

static void compare_outputs(struct trials *trials)
{
	struct trial *first = NULL;
	array_each (trial, trials) {
		if (trial->failed_at || !trial->output) {
			trial->runs.count = 0;
			continue;
		}
		if (!first)
			first = trial;
		else if (!first->unsteady)
			first->agreement = OUTPUT_SAME;
		if (trial->unsteady || first->unsteady)
			trial->agreement = OUTPUT_VARIES;
		else if (trial != first)
			trial->agreement = same_content(first->output, trial->output)
			                           ? OUTPUT_SAME
			                           : OUTPUT_DIFFERS;
	}
}

void trials_race(struct trials *trials, const struct strlist *arguments, int repeats)
{
	/* Each round starts with another, so that a warming GPU favours none. */
	for (size_t round = 0; round <= (size_t)repeats; round++) {
		for (size_t i = 0; i < trials->count; i++) {
			struct trial *trial = &trials->items[(i + round) % trials->count];
			if (trial->program && !trial->failed_at)
				run_once(trials, trial, arguments);
		}
	}
	compare_outputs(trials);
}

int trials_common_target(const struct trials *trials)
{
	auto_strlist targets = { 0 };
	int chosen = 0;
	strlist_words(&targets, trials->count ? trials->items[0].targets : NULL, " ");
	strlist_each (target, &targets) {
		bool common = true;
		array_each (trial, trials)
			common = common && str_has_word(trial->targets, target);
		if (common && chosen < OLDEST_CURRENT_TARGET)
			chosen = str_to_int(target);
	}
	return chosen;
}
