#include "check/slurm.h"

#include "base/path.h"
#include "base/process.h"

#include <unistd.h>

enum {
	ANSWER_SECONDS = 30
};

/* The values of the options that choose nodes. Borrowed. */
struct scope {
	const char *partition, *nodelist, *exclude, *job;
};

static char *find_program(const char *name, struct error *err)
{
	char *program = path_search(getenv("PATH"), name);
	if (!program) {
		error_set(err, "Slurm's '%s' is not on PATH", name);
		error_hint(err,
		           "run this on a login node, or leave out --slurm to check this machine");
	}
	return program;
}

/* Adds the lines that a program prints. words[0] is its name. */
static bool ask(struct strlist *lines, const char **words, struct error *err)
{
	const char *name = words[0];
	auto_free char *program = find_program(name, err);
	if (!program)
		return false;
	words[0] = program;
	auto_process run = { .argv = words, .seconds = ANSWER_SECONDS, .split_output = true };
	bool answered = process_succeeds(&run);
	words[0] = name;
	if (answered && (run.output.length || !run.errors.length)) {
		strlist_words(lines, run.output.data, "\n");
		return true;
	}
	auto_free char *why = xstrdup(str_or(run.errors.data, strbuf_text(&run.output)));
	error_set(err, "%s failed: %s", name, run.timed_out ? "it gave no answer" : str_trim(why));
	return error_hint(err, "check the options after '--', and that 'sinfo' works here");
}

static bool expand(struct strlist *names, const char *hostlist, struct error *err)
{
	return str_empty(hostlist) ||
	       ask(names, (const char *[]){ "scontrol", "show", "hostnames", hostlist, NULL }, err);
}

/* How many words the option takes up, in any of getopt's spellings; 0 if it is another. */
static int match(char *const *words, const char *letter, const char *name, const char **value)
{
	const char *joined = str_after(*words, name);
	if (words[1] && (str_eq(*words, letter) || str_eq(*words, name))) {
		*value = words[1];
		return 2;
	}
	joined = joined && *joined == '=' ? joined + 1 : letter ? str_after(*words, letter) : NULL;
	if (!str_empty(joined))
		*value = joined;
	return !str_empty(joined);
}

static void read_options(struct slurm *slurm, struct scope *scope, char *const *words)
{
	while (words && *words) {
		int dropped = match(words, "-w", "--nodelist", &scope->nodelist) +
		              match(words, "-x", "--exclude", &scope->exclude) +
		              (str_eq(*words, "-l") || str_eq(*words, "--label"));
		match(words, "-p", "--partition", &scope->partition);
		match(words, NULL, "--jobid", &scope->job);
		if (!dropped)
			strlist_add(&slurm->options, *words);
		words += dropped ? dropped : 1;
	}
}

/* A row of sinfo's is a node, one of its partitions, its state and the reason for that. */
enum {
	ROW_NODE,
	ROW_PARTITION,
	ROW_STATE,
	ROW_REASON,
};

static char *outage_of(const struct strlist *row, bool allocated)
{
	const char *state = row->items[ROW_STATE];
	const char *reason = row->items[ROW_REASON];
	bool mute = strchr(state, '*');
	/* A node that is draining still serves the job that has it. */
	if (!mute &&
	    !str_matches(allocated ? "down*" : "down* drain* fail* inval* future* unk*", state))
		return NULL;
	bool explained = !str_has_word("none Unknown", str_or(reason, "none"));
	return xasprintf("Slurm lists it as %.*s%s%s%s", (int)strcspn(state, "*~#!%$@^-"), state,
	                 mute ? " and not responding" : "", explained ? ": " : "",
	                 explained ? reason : "");
}

static bool in_scope(const struct strlist *row, const struct scope *scope,
                     const struct strlist *named)
{
	if (named->count && !strlist_has(named, row->items[ROW_NODE]))
		return false;
	if (scope->job || (named->count && !scope->partition))
		return true;
	if (!scope->partition)
		return str_ends(row->items[ROW_PARTITION], "*");
	auto_strlist wanted = { 0 };
	const char *partition = row->items[ROW_PARTITION];
	auto_free char *plain = xstrndup(partition, strcspn(partition, "*"));
	strlist_words(&wanted, scope->partition, ",");
	return strlist_has(&wanted, plain);
}

static struct slurm_node *node_named(const struct slurm *slurm, const char *name)
{
	array_each (node, slurm)
		if (str_eq(node->name, name))
			return node;
	return NULL;
}

static void add_node(struct slurm *slurm, const struct strlist *row, const struct scope *scope)
{
	const char *partition = row->items[ROW_PARTITION];
	struct slurm_node *node = node_named(slurm, row->items[ROW_NODE]);
	if (!node) {
		node = array_push(slurm);
		*node = (struct slurm_node){ xstrdup(row->items[ROW_NODE]),
			                     xstrndup(partition, strcspn(partition, "*")),
			                     outage_of(row, slurm->allocated) };
	}
	if (scope->job || scope->partition || str_ends(partition, "*"))
		str_replace(&node->partition, NULL);
}

static bool list_named(struct strlist *named, const struct scope *scope, struct error *err)
{
	if (scope->nodelist || !scope->job)
		return expand(named, scope->nodelist, err);
	auto_strlist lines = { 0 };
	if (!ask(&lines, (const char *[]){ "squeue", "-h", "-o", "%N", "-j", scope->job, NULL },
	         err))
		return false;
	if (lines.count)
		return expand(named, lines.items[0], err);
	error_set(err, "the job %s holds no nodes", scope->job);
	return error_hint(err, "name a running job, or a partition with '-- -p NAME'");
}

static bool list_nodes(struct slurm *slurm, const struct scope *scope, struct error *err)
{
	auto_strlist named = { 0 };
	auto_strlist excluded = { 0 };
	auto_strlist lines = { 0 };
	if (!list_named(&named, scope, err) || !expand(&excluded, scope->exclude, err) ||
	    !ask(&lines, (const char *[]){ "sinfo", "-a", "-h", "-N", "-o", "%N|%P|%T|%E", NULL },
	         err))
		return false;
	strlist_each (line, &lines) {
		auto_strlist row = { 0 };
		strlist_split(&row, line, '|');
		if (row.count > ROW_REASON && in_scope(&row, scope, &named) &&
		    !strlist_has(&excluded, row.items[ROW_NODE]))
			add_node(slurm, &row, scope);
	}
	strlist_each (name, &named) {
		if (node_named(slurm, name) || strlist_has(&excluded, name))
			continue;
		error_set(err, "there is no node '%s' in %s", name,
		          str_or(scope->partition, "any partition"));
		return error_hint(err, "'sinfo -N' lists the nodes");
	}
	return true;
}

bool slurm_open(struct slurm *slurm, char *const *options, struct error *err)
{
	struct scope scope = { .partition = str_or(getenv("SLURM_PARTITION"), NULL),
		               .job = str_or(getenv("SLURM_JOB_ID"), NULL) };
	read_options(slurm, &scope, options);
	slurm->allocated = scope.job;
	slurm->srun = find_program("srun", err);
	if (!slurm->srun || !list_nodes(slurm, &scope, err))
		return false;
	if (slurm->count)
		return true;
	if (scope.exclude)
		error_set(err, "no node is left to check once '%s' is excluded", scope.exclude);
	else if (scope.partition)
		error_set(err, "the partition '%s' does not exist, or has no nodes",
		          scope.partition);
	else
		error_set(err, "this is no allocation, and the cluster has no default partition");
	return error_hint(
	        err, "name one of those that 'sinfo' lists: 'cudaenv check --slurm -- -p NAME'");
}

void slurm_release(struct slurm *slurm)
{
	array_each (node, slurm) {
		free(node->name);
		free(node->partition);
		free(node->outage);
	}
	free(slurm->items);
	free(slurm->srun);
	strlist_release(&slurm->options);
}

void slurm_cancel(const char *job_name)
{
	auto_strlist lines = { 0 };
	/* If scancel fails, the jobs end at their time limit. */
	auto_error ignored = { 0 };
	auto_free char *user = xasprintf("%u", (unsigned)getuid());
	ask(&lines, (const char *[]){ "scancel", "--user", user, "--name", job_name, NULL },
	    &ignored);
}

char *slurm_hostlist(const struct strlist *names)
{
	auto_strlist lines = { 0 };
	/* Without scontrol's short form, the plain list says the same. */
	auto_error ignored = { 0 };
	auto_free char *plain = strlist_join(names, ",");
	if (names->count > 1)
		ask(&lines, (const char *[]){ "scontrol", "show", "hostlistsorted", plain, NULL },
		    &ignored);
	return lines.count == 1 ? xstrdup(lines.items[0]) : str_steal(&plain);
}
