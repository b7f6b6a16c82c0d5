#include "commands/check_slurm.h"

#include "base/path.h"
#include "check/cluster.h"

enum {
	DEFAULT_SECONDS = 30,
	MOST_SECONDS = 86400,
};

/* Nodes that answered alike. */
struct group {
	const struct answer *sample;
	struct strlist nodes;
};

struct groups {
	struct group *items;
	size_t count;
};
#define auto_groups CLEANUP(groups_release) struct groups

static void groups_release(struct groups *groups)
{
	array_each (group, groups)
		strlist_release(&group->nodes);
	free(groups->items);
}

static bool alike(const struct answer *a, const struct answer *b)
{
	return a->outcome == b->outcome && str_eq(a->gpus, b->gpus) && str_eq(a->driver, b->driver);
}

static void join_group(struct groups *groups, const struct answer *answer, bool by_detail)
{
	array_each (group, groups) {
		if (!alike(group->sample, answer) ||
		    (by_detail && !str_eq(group->sample->detail, answer->detail)))
			continue;
		strlist_add(&group->nodes, answer->node);
		return;
	}
	struct group *group = array_push(groups);
	group->sample = answer;
	strlist_add(&group->nodes, answer->node);
}

/* The usual kind of node comes first: the largest group that gave a verdict, or the better of two.
 */
static int compare_groups(const void *a, const void *b)
{
	const struct group *first = a;
	const struct group *second = b;
	if (!first->sample->report != !second->sample->report)
		return first->sample->report ? -1 : 1;
	if (first->nodes.count != second->nodes.count)
		return first->nodes.count > second->nodes.count ? -1 : 1;
	if (first->sample->outcome != second->sample->outcome)
		return first->sample->outcome > second->sample->outcome ? -1 : 1;
	return strverscmp(first->sample->node, second->sample->node);
}

static void make_groups(struct groups *groups, const struct node_answers *answers, bool by_detail)
{
	array_each (answer, answers)
		join_group(groups, answer, by_detail);
	if (groups->count)
		qsort(groups->items, groups->count, sizeof(*groups->items), compare_groups);
}

static bool is_odd(const struct groups *groups, const struct group *group)
{
	return group != groups->items || !group->sample->report;
}

static void print_json(const struct groups *groups, const struct node_answers *answers,
                       const char *toolkit)
{
	json_t *kinds = json_array();
	json_t *nodes = json_array();
	array_each (group, groups)
		json_array_append_new(kinds, json_pack("{s:o,s:o,s:o,s:s,s:b}", "nodes",
		                                       json_texts(&group->nodes), "gpus",
		                                       json_text(group->sample->gpus), "driver",
		                                       json_text(group->sample->driver), "verdict",
		                                       outcome_name(group->sample->outcome), "odd",
		                                       is_odd(groups, group)));
	array_each (answer, answers)
		json_array_append_new(
		        nodes, json_pack("{s:o,s:s,s:o,s:O?}", "name", json_text(answer->node),
		                         "verdict", outcome_name(answer->outcome), "detail",
		                         json_text(answer->detail), "check", answer->report));
	ui_json(json_pack("{s:o,s:o,s:o}", "toolkit", json_text(toolkit), "groups", kinds, "nodes",
	                  nodes));
}

static void print_table(const struct groups *groups)
{
	auto_rows table = { 0 };
	auto_strlist odd = { 0 };
	table_row(&table, "NODES", "COUNT", "GPU", "DRIVER", "VERDICT");
	array_each (group, groups) {
		auto_free char *names = slurm_hostlist(&group->nodes);
		auto_free char *count = xasprintf("%zu", group->nodes.count);
		table_row(&table, names, count, group->sample->gpus, group->sample->driver,
		          outcome_name(group->sample->outcome));
		if (is_odd(groups, group))
			strlist_merge(&odd, &group->nodes);
	}
	ui_table(&table);
	auto_free char *names = odd.count ? slurm_hostlist(&odd) : NULL;
	if (names)
		ui_result("odd nodes: %s", names);
}

static void say_details(const struct node_answers *answers)
{
	auto_groups causes = { 0 };
	make_groups(&causes, answers, true);
	fflush(stdout);
	array_each (cause, &causes) {
		if (!cause->sample->detail)
			continue;
		auto_free char *names = slurm_hostlist(&cause->nodes);
		report(cause->sample->outcome == OUTCOME_COMPILED ? REPORT_NOTE : REPORT_WARNING,
		       "%s: %s", names, cause->sample->detail);
	}
}

static enum status conclude(const struct invocation *call, const struct node_answers *answers,
                            struct error *err)
{
	size_t invalid = 0;
	size_t unchecked = 0;
	array_each (answer, answers) {
		invalid += answer->outcome == OUTCOME_FAILED ||
		           (answer->outcome == OUTCOME_COMPILED && option(call, "require-gpu"));
		unchecked += !answer->report;
	}
	if (!invalid && !unchecked)
		return STATUS_DONE;
	error_set(err, "%zu of %zu nodes %s", invalid ? invalid : unchecked, answers->count,
	          !invalid ? "could not be checked"
	          : option(call, "require-gpu")
	                  ? "did not run the kernel, and --require-gpu was given"
	                  : "failed validation");
	error_hint(err, "'srun -w NODE cudaenv check' looks at one; '-- -x NODES' leaves some out");
	return invalid ? STATUS_INVALID : STATUS_FAILED;
}

enum status check_slurm(const struct invocation *call, const char *toolkit, struct error *err)
{
	int seconds =
	        option(call, "timeout") ? str_to_int(option(call, "timeout")) : DEFAULT_SECONDS;
	if (seconds <= 0 || seconds > MOST_SECONDS)
		return usage_error(call, err, "--timeout takes 1 to %d seconds", MOST_SECONDS);
	if (call->rest && *call->rest && **call->rest != '-')
		return usage_error(call, err, "'%s' is no option of srun", *call->rest);
	auto_slurm slurm = { 0 };
	if (!slurm_open(&slurm, call->rest, err))
		return STATUS_FAILED;

	/* By name, so that no node can choose another toolkit. */
	auto_strlist command = { 0 };
	strlist_take(&command, path_self());
	strlist_words(&command, "check --json", " ");
	strlist_add(&command, toolkit);
	if (option(call, "libraries"))
		strlist_add(&command, "--libraries");
	report(REPORT_INFO, "checking CUDA %s on %zu node%s", toolkit, slurm.count,
	       slurm.count == 1 ? "" : "s");
	auto_node_answers answers = { 0 };
	auto_groups groups = { 0 };
	cluster_check(&answers, &slurm, &command, seconds);
	make_groups(&groups, &answers, false);
	if (option(call, "json")) {
		print_json(&groups, &answers, toolkit);
	} else {
		print_table(&groups);
		say_details(&answers);
	}
	return conclude(call, &answers, err);
}
