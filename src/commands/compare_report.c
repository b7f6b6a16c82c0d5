#include "commands/compare_report.h"

#include "commands/ui.h"

static const char *const agreements[] = { NULL, "same", "differs", "varies" };

int outputs_agree(const struct trials *trials)
{
	bool same = false;
	bool unknown = false;
	array_each (trial, trials) {
		if (trial->agreement == OUTPUT_DIFFERS)
			return 0;
		same = same || trial->agreement == OUTPUT_SAME;
		unknown = unknown || trial->agreement != OUTPUT_SAME;
	}
	return same && !unknown ? 1 : -1;
}

static char *outcome(const struct trial *trial)
{
	bool command = str_eq(trial->failed_at, "command");
	if (!trial->failed_at)
		return xstrdup("ok");
	auto_free char *how =
	        trial->timed_out ? xstrdup("timed out") : xasprintf("failed (%d)", trial->status);
	return command ? str_steal(&how) : xasprintf("%s %s", trial->failed_at, how);
}

static json_t *json_trial(const struct trial *trial)
{
	return json_pack("{s:o,s:i,s:o,s:b,s:o}", "toolkit", json_text(trial->name), "status",
	                 trial->status, "failed_at", json_text(trial->failed_at), "timed_out",
	                 trial->timed_out, "log", json_text(trial->log));
}

void report_command(const struct trials *trials, char *const *words, bool json)
{
	json_auto_t *results = json_array();
	json_auto_t *command = json_array();
	auto_rows table = { 0 };
	table_row(&table, "TOOLKIT", "STATUS", "TIME", "LOG");
	array_each (trial, trials) {
		auto_free char *status = outcome(trial);
		auto_free char *time = xasprintf("%.2f s", trial->seconds);
		json_t *result = json_trial(trial);
		json_object_set_new(result, "seconds", json_real(trial->seconds));
		json_array_append_new(results, result);
		table_row(&table, trial->name, status, time, trial->log);
	}
	for (; *words; words++)
		json_array_append_new(command, json_text(*words));
	if (json)
		ui_json(json_pack("{s:O,s:O}", "command", command, "results", results));
	else
		ui_table(&table);
}

static json_t *json_runs(const struct trial *trial)
{
	struct summary summary = samples_summary(&trial->runs);
	if (!trial->runs.count)
		return json_null();
	json_t *samples = json_array();
	array_each (seconds, &trial->runs)
		json_array_append_new(samples, json_real(*seconds));
	return json_pack("{s:f,s:f,s:f,s:o,s:o,s:o}", "median", summary.median, "min",
	                 summary.least, "max", summary.most, "seconds", samples, "output",
	                 json_text(trial->output), "agreement",
	                 json_text(agreements[trial->agreement]));
}

static json_t *json_build(const struct trial *trial)
{
	json_t *result = json_trial(trial);
	json_t *kernels = json_array();
	array_each (kernel, &trial->kernels)
		json_array_append_new(
		        kernels,
		        json_pack("{s:o,s:o,s:i,s:i,s:i,s:i,s:i}", "name", json_text(kernel->name),
		                  "arch", json_text(kernel->arch), "registers",
		                  (int)kernel->registers, "spill_stores", (int)kernel->spill_stores,
		                  "spill_loads", (int)kernel->spill_loads, "stack",
		                  (int)kernel->stack, "shared", (int)kernel->shared));
	json_object_set_new(result, "compile_seconds", json_real(trial->seconds));
	json_object_set_new(result, "kernels", kernels);
	json_object_set_new(result, "run", json_runs(trial));
	return result;
}

static void add_kernel_rows(struct rows *table, const struct trials *trials,
                            const struct kernel *like)
{
	const char *name = like->name;
	array_each (trial, trials) {
		const struct kernel *kernel = kernels_find(&trial->kernels, like);
		if (!kernel)
			continue;
		auto_free char *registers = xasprintf("%u", kernel->registers);
		auto_free char *spills =
		        xasprintf("%u/%u B", kernel->spill_stores, kernel->spill_loads);
		auto_free char *stack = xasprintf("%u B", kernel->stack);
		auto_free char *shared = xasprintf("%u B", kernel->shared);
		table_row(table, name, kernel->arch, trial->name, registers, spills, stack, shared);
		name = "";
	}
}

static void print_kernels(const struct trials *trials)
{
	auto_rows table = { 0 };
	table_row(&table, "KERNEL", "ARCH", "TOOLKIT", "REGISTERS", "SPILLS (ST/LD)", "STACK",
	          "SHARED");
	array_each (trial, trials) {
		array_each (kernel, &trial->kernels) {
			bool shown = false;
			for (const struct trial *earlier = trials->items; earlier < trial;
			     earlier++)
				shown = shown || kernels_find(&earlier->kernels, kernel);
			if (!shown)
				add_kernel_rows(&table, trials, kernel);
		}
	}
	if (table.count > 1) {
		ui_table(&table);
		putchar('\n');
	}
}

/* Against the first that ran. Ranges that overlap show no difference. */
static char *change_from(const struct trial *first, const struct trial *trial)
{
	struct summary base = samples_summary(&first->runs);
	struct summary ours = samples_summary(&trial->runs);
	if (trial == first)
		return xstrdup("baseline");
	bool overlap = ours.least <= base.most && base.least <= ours.most;
	return xasprintf("%+.1f%%%s", (ours.median / base.median - 1) * 100,
	                 overlap ? " (within the spread)" : "");
}

static void print_times(const struct trials *trials, bool ran)
{
	auto_rows table = { 0 };
	const struct trial *first = NULL;
	if (ran)
		table_row(&table, "TOOLKIT", "STATUS", "COMPILE", "RUN (MEDIAN)", "SPREAD",
		          "CHANGE", "OUTPUT");
	else
		table_row(&table, "TOOLKIT", "STATUS", "COMPILE");
	array_each (trial, trials) {
		struct summary runs = samples_summary(&trial->runs);
		auto_free char *status = outcome(trial);
		auto_free char *compile = xasprintf("%.2f s", trial->seconds);
		if (!trial->runs.count) {
			table_row(&table, trial->name, status, compile);
			continue;
		}
		first = first ? first : trial;
		auto_free char *median = xasprintf("%.3f s", runs.median);
		auto_free char *spread = xasprintf("%.3f to %.3f s", runs.least, runs.most);
		auto_free char *change = change_from(first, trial);
		table_row(&table, trial->name, status, compile, median, spread, change,
		          trial == first && !trial->unsteady ? "baseline"
		                                             : agreements[trial->agreement]);
	}
	ui_table(&table);
}

void report_source(const struct trials *trials, const char *source, const char *not_run, bool json)
{
	int agree = outputs_agree(trials);
	if (json) {
		json_t *results = json_array();
		array_each (trial, trials)
			json_array_append_new(results, json_build(trial));
		ui_json(json_pack("{s:o,s:o,s:o,s:o}", "file", json_text(source), "results",
		                  results, "not_run", json_text(not_run), "outputs_agree",
		                  agree < 0 ? json_null() : json_boolean(agree)));
		return;
	}
	print_kernels(trials);
	print_times(trials, !not_run);
	if (not_run)
		report(REPORT_NOTE, "nothing was run: %s", not_run);
	else if (agree >= 0)
		printf("\nthe outputs %s\n", agree ? "agree" : "differ");
	report(REPORT_INFO, "the logs are in %s", trials->dir);
}
