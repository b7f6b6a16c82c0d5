#include "check/cluster.h"

#include "base/environ.h"
#include "base/process.h"
#include "base/rows.h"

/* The first line of a node's output: a sign of life, and the end of whatever a prolog printed. */
#define STARTED "cudaenv-started"

enum {
	FINISH_FACTOR = 10,
	/* Lets srun say that a node is busy before we call it silent. */
	SRUN_MARGIN_SECONDS = 5,
};

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = { "failed", "down",     "silent", "busy",
		                             "error",  "compiled", "ran" };
	return names[outcome];
}

static const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static char *describe_gpus(const json_t *gpus)
{
	auto_strlist all = { 0 };
	auto_strlist kinds = { 0 };
	for (size_t i = 0; i < json_array_size(gpus); i++) {
		const json_t *gpu = json_array_get(gpus, i);
		strlist_addf(&all, "%s (sm_%d)", str_or(text_at(gpu, "name"), "GPU"),
		             (int)json_integer_value(json_object_get(gpu, "sm")));
	}
	strlist_sort(&all);
	for (size_t first = 0, end = 0; first < all.count; first = end) {
		while (end < all.count && str_eq(all.items[end], all.items[first]))
			end++;
		strlist_addf(&kinds, "%zu x %s", end - first, all.items[first]);
	}
	return kinds.count ? strlist_join(&kinds, ", ") : xstrdup("none");
}

static char *describe_driver(const json_t *versions)
{
	const char *cuda = text_at(versions, "driver");
	return cuda ? xasprintf("%s (CUDA %s)",
	                        str_or(text_at(versions, "driver_release"), "unknown"), cuda)
	            : xstrdup("none");
}

static char *describe_finding(const json_t *findings, const char *severity)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);
		const char *fix = str_or(text_at(finding, "fix"), "");
		if (str_eq(text_at(finding, "severity"), severity))
			return xasprintf("%s%s%s", str_or(text_at(finding, "message"), ""),
			                 *fix ? "; " : "", fix);
	}
	return NULL;
}

static bool read_report(struct answer *answer, const char *text)
{
	json_t *report = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
	const char *verdict = text_at(report, "verdict");
	if (!verdict) {
		json_decref(report);
		return false;
	}
	answer->report = report;
	answer->outcome = str_eq(verdict, "ran")        ? OUTCOME_RAN
	                  : str_eq(verdict, "compiled") ? OUTCOME_COMPILED
	                                                : OUTCOME_FAILED;
	answer->gpus = describe_gpus(json_object_get(report, "gpus"));
	answer->driver = describe_driver(json_object_get(report, "versions"));
	answer->detail = describe_finding(json_object_get(report, "findings"),
	                                  answer->outcome == OUTCOME_FAILED ? "error"
	                                  : answer->outcome == OUTCOME_RAN  ? "warning"
	                                                                    : "note");
	return true;
}

/* The node's own complaint, else srun's first error, else the first thing that was said. */
static char *complaint(const struct process *srun)
{
	auto_strlist lines = { 0 };
	const char *from_srun = NULL;
	if (srun->start_error)
		return xasprintf("cannot run srun: %s", strerror(srun->start_error));
	strlist_words(&lines, srun->errors.data, "\n");
	strlist_each (line, &lines) {
		if (str_after(line, "cudaenv: error: "))
			return xstrdup(str_after(line, "cudaenv: error: "));
		if (str_after(line, "sh: "))
			return xstrdup(line);
		if (!from_srun && str_after(line, "srun: error: "))
			from_srun = line;
	}
	return lines.count ? xstrdup(str_or(from_srun, lines.items[0]))
	                   : xasprintf("srun ended with status %d, and no report", srun->status);
}

static void read_answer(struct answer *answer, const struct process *srun, int seconds)
{
	const char *started = strstr(strbuf_text(&srun->output), STARTED "\n");
	const char *errors = strbuf_text(&srun->errors);
	if (started && read_report(answer, started + strlen(STARTED)))
		return;
	if (srun->timed_out) {
		answer->outcome = OUTCOME_SILENT;
		answer->detail = started ? xasprintf("it started, but did not finish in %d seconds",
		                                     seconds * FINISH_FACTOR)
		                         : xasprintf("it did not start in %d seconds", seconds);
	} else if (!started && strstr(errors, "nodes are busy")) {
		answer->outcome = OUTCOME_BUSY;
		answer->detail = xasprintf("it was not free within %d seconds", seconds);
	} else {
		answer->outcome = OUTCOME_ERROR;
		answer->detail = complaint(srun);
	}
}

/* The user's options override those before them, and those after them override the user's. */
static void srun_words(struct strlist *argv, const struct slurm *slurm,
                       const struct slurm_node *node, const char *job_name, int seconds)
{
	strlist_add(argv, slurm->srun);
	strlist_addf(argv, "--immediate=%d", seconds);
	if (!slurm->allocated)
		strlist_addf(argv, "--time=%d", seconds * FINISH_FACTOR / 60 + 1);
	if (node->partition)
		strlist_addf(argv, "--partition=%s", node->partition);
	strlist_each (word, &slurm->options)
		strlist_add(argv, word);
	strlist_addf(argv, "--job-name=%s", job_name);
	strlist_addf(argv, "--nodelist=%s", node->name);
	strlist_words(argv, "--nodes=1 --ntasks=1 --ntasks-per-node=1 /bin/sh -c", " ");
	strlist_add(argv, "echo " STARTED "; exec \"$@\"");
	strlist_add(argv, "sh");
}

void cluster_check(struct node_answers *answers, const struct slurm *slurm,
                   const struct strlist *command, int seconds)
{
	/* Beside the job's other steps. A variable, since srun before 20.11 refuses the option. */
	auto_strlist env = { 0 };
	env_load(&env);
	env_set(&env, "SLURM_OVERLAP", slurm->allocated ? "1" : NULL);
	env_set(&env, "SLURM_LABELIO", NULL);

	auto_free char *unique = str_unique();
	auto_free char *job_name = xasprintf("cudaenv-check-%s", unique);
	auto_free struct process *sruns = xcalloc(slurm->count, sizeof(*sruns));
	auto_rows words = { 0 };
	for (size_t i = 0; i < slurm->count; i++) {
		if (slurm->items[i].outage)
			continue;
		struct strlist *argv = array_push(&words);
		srun_words(argv, slurm, &slurm->items[i], job_name, seconds);
		strlist_each (word, command)
			strlist_add(argv, word);
		sruns[i] =
		        (struct process){ .argv = (const char *const *)argv->items,
			                  .env = &env,
			                  .seconds = seconds * FINISH_FACTOR,
			                  .seconds_to_first_output = seconds + SRUN_MARGIN_SECONDS,
			                  .split_output = true,
			                  .needs_sigterm = true };
	}
	processes_run(sruns, slurm->count);

	bool abandoned = false;
	for (size_t i = 0; i < slurm->count; i++) {
		struct answer *answer = array_push(answers);
		*answer = (struct answer){ xstrdup(slurm->items[i].name), OUTCOME_DOWN,
			                   .detail = xstrdup(slurm->items[i].outage) };
		if (!answer->detail)
			read_answer(answer, &sruns[i], seconds);
		abandoned = abandoned || sruns[i].timed_out;
		process_release(&sruns[i]);
	}
	if (abandoned && !slurm->allocated)
		slurm_cancel(job_name);
}

void node_answers_release(struct node_answers *answers)
{
	array_each (answer, answers) {
		free(answer->node);
		free(answer->gpus);
		free(answer->driver);
		free(answer->detail);
		json_decref(answer->report);
	}
	free(answers->items);
}
