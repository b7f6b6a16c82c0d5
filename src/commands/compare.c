#include "base/fs.h"
#include "check/test_build.h"
#include "commands/command.h"
#include "commands/compare_report.h"
#include "machine/releases.h"
#include "provide/session.h"

enum {
	DEFAULT_REPEATS = 5,
	MOST_REPEATS = 1000,
	MOST_SECONDS = 1000000,
};

struct comparison {
	struct invocation *call;
	const char *source; /* NULL for a command */
	struct strlist versions;
	int repeats;
	char *arch;
	struct {
		struct session *items;
		size_t count;
	} sessions;
	struct trials trials;
};

static void comparison_release(struct comparison *comparison)
{
	strlist_release(&comparison->versions);
	free(comparison->arch);
	array_each (session, &comparison->sessions)
		session_release(session);
	free(comparison->sessions.items);
	trials_release(&comparison->trials);
}

static bool read_number(const struct invocation *call, const char *name, int most, int *number,
                        struct error *err)
{
	const char *text = option(call, name);
	*number = text ? str_to_int(text) : *number;
	if (text && (*number < 1 || *number > most))
		usage_error(call, err, "--%s takes a whole number from 1 to %d", name, most);
	return !err->message;
}

static bool read_options(struct comparison *comparison, struct error *err)
{
	static const char *const for_source[] = { "arch", "repeat", "args" };
	const struct invocation *call = comparison->call;
	for (size_t i = 0; i < ARRAY_SIZE(for_source); i++)
		if (!comparison->source && option(call, for_source[i]))
			return bad_usage(call, err, "--%s goes with a .cu file, not with a command",
			                 for_source[i]);
	const char *arch = option(call, "arch");
	comparison->arch = arch ? arch_normalize(arch) : NULL;
	if (arch && (!comparison->arch || strchr(arch, '+')))
		return bad_usage(call, err, "'%s' is not a GPU architecture such as 8.9", arch);
	return read_number(call, "repeat", MOST_REPEATS, &comparison->repeats, err) &&
	       read_number(call, "timeout", MOST_SECONDS, &comparison->trials.seconds, err);
}

static bool read_arguments(struct comparison *comparison, struct error *err)
{
	const struct invocation *call = comparison->call;
	strlist_each (word, &call->arguments) {
		if (!str_ends(word, ".cu"))
			strlist_add(&comparison->versions, word);
		else if (comparison->source)
			return bad_usage(call, err, "one .cu file is compared at a time");
		else
			comparison->source = word;
	}
	if (!comparison->source && (!call->rest || !*call->rest))
		return bad_usage(call, err, "a .cu file, or '--' and a command, is missing");
	if (comparison->source && access(comparison->source, R_OK) != 0) {
		error_errno(err, "cannot read '%s'", comparison->source);
		return error_hint(err, "check its name, and the working directory");
	}
	return read_options(comparison, err);
}

/* A tree with add-ons is its plain twin over again; a project that wants them still gets them. */
static void add_installed(struct strlist *versions, const struct settings *settings)
{
	auto_toolkits toolkits = { 0 };
	toolkits_list(&toolkits, settings);
	array_each (toolkit, &toolkits)
		if (toolkit->root && !toolkit->identity.count)
			strlist_add_once(versions, toolkit->name);
}

/* All first, so that a mistake in the last version runs nothing. */
static bool open_sessions(struct comparison *comparison, struct error *err)
{
	const struct settings *settings = &comparison->call->settings;
	auto_strlist names = { 0 };
	if (!comparison->versions.count)
		add_installed(&comparison->versions, settings);
	if (!comparison->versions.count) {
		error_set(err, "there is no installed toolkit to compare");
		return error_hint(err, "run 'cudaenv install VERSION...', or 'cudaenv adopt'");
	}
	strlist_each (version, &comparison->versions) {
		struct session *session = array_push(&comparison->sessions);
		if (!session_open(session, &comparison->call->context, version, err) ||
		    (comparison->source && !session_need_toolkit(session, err)))
			return false;
		const char *name = selection_name(&session->selection);
		if (strlist_has(&names, name))
			return bad_usage(comparison->call, err, "CUDA %s is named twice", name);
		strlist_add(&names, name);
	}
	return true;
}

static bool prepare_trials(struct comparison *comparison, struct error *err)
{
	const struct invocation *call = comparison->call;
	array_each (session, &comparison->sessions) {
		const struct toolkit *toolkit = &session->selection.toolkit;
		struct trial *trial = array_push(&comparison->trials);
		session_activate(session, !option(call, "no-check"));
		trial->name = xstrdup(selection_name(&session->selection));
		env_copy(&trial->env, &session->active.env);
		if (!comparison->source)
			continue;
		trial->nvcc = toolkit_program(toolkit, "nvcc", err);
		trial->targets = toolkit_targets(toolkit, &trial->env);
		if (!trial->nvcc)
			return false;
	}
	return trials_open(&comparison->trials, call->settings.root, option(call, "logs"), err);
}

static void try_command(struct comparison *comparison)
{
	const struct invocation *call = comparison->call;
	for (size_t i = 0; i < comparison->trials.count; i++) {
		struct trial *trial = &comparison->trials.items[i];
		report(REPORT_INFO, "running with %s", trial->name);
		trial_command(&comparison->trials, trial, call->rest);
		session_mention_stale_trees(&comparison->sessions.items[i]);
	}
	report_command(&comparison->trials, call->rest, option(call, "json"));
}

/* The user's own, and an architecture unless they name one. */
static void add_flags(struct strlist *flags, const struct comparison *comparison,
                      const struct trial *trial, const struct driver *driver)
{
	bool has_arch = false;
	for (char **word = comparison->call->rest; word && *word; word++) {
		has_arch =
		        has_arch ||
		        str_matches("-arch* --gpu-architecture* -gencode* --generate-code*", *word);
		strlist_add(flags, *word);
	}
	int sm = driver->gpus.count ? driver->gpus.items[0].sm
	                            : trials_common_target(&comparison->trials);
	int target = target_for(trial->targets, sm);
	if (comparison->arch)
		strlist_addf(flags, "-arch=sm_%s", comparison->arch);
	else if (sm && !has_arch)
		strlist_addf(flags, "-arch=sm_%d", target ? target : sm);
}

static const char *why_not_run(const struct trials *trials, const struct driver *driver)
{
	bool linked = false;
	bool failed = false;
	array_each (trial, trials) {
		linked = linked || trial->program;
		failed = failed || trial->failed_at;
	}
	if (!linked)
		return failed ? "no program was built" : "the file has no main()";
	return driver->state == DRIVER_READY    ? NULL
	       : driver->state == DRIVER_BROKEN ? "the driver does not start"
	       : driver->state == DRIVER_ABSENT ? "there is no driver"
	                                        : "no GPU is visible";
}

static void try_source(struct comparison *comparison)
{
	struct trials *trials = &comparison->trials;
	auto_driver driver = { 0 };
	driver_probe(&driver, &trials->items[0].env);
	array_each (trial, trials) {
		auto_strlist flags = { 0 };
		add_flags(&flags, comparison, trial, &driver);
		report(REPORT_INFO, "building with %s", trial->name);
		trial_build(trials, trial, comparison->source, &flags);
	}
	const char *not_run = why_not_run(trials, &driver);
	auto_strlist arguments = { 0 };
	strlist_words(&arguments, option(comparison->call, "args"), " \t");
	if (!not_run) {
		report(REPORT_INFO,
		       "running each program %d times by turns, after a run to warm up",
		       comparison->repeats);
		trials_race(trials, &arguments, comparison->repeats);
	}
	report_source(trials, comparison->source, not_run, option(comparison->call, "json"));
}

static enum status run(struct invocation *call, struct error *err)
{
	CLEANUP(comparison_release)
	struct comparison comparison = { .call = call, .repeats = DEFAULT_REPEATS };
	if (!read_arguments(&comparison, err) || !open_sessions(&comparison, err) ||
	    !prepare_trials(&comparison, err))
		return STATUS_FAILED;
	(comparison.source ? try_source : try_command)(&comparison);
	bool safe = outputs_agree(&comparison.trials) != 0;
	array_each (trial, &comparison.trials)
		safe = safe && !trial->failed_at;
	return status_of(safe);
}

const struct command compare_command = {
	.name = "compare",
	.usage = "[VERSION...] (-- COMMAND... | FILE.cu [-- NVCC-FLAG...])",
	.summary = "Try a command or a .cu file under several toolkits",
	.details =
	        "With no version, under all that are installed. A command gets its status and time, and a log. A file gets each kernel's registers, spills, stack and shared memory, and its compile time; with a GPU and a main(), also its run time and whether the outputs agree. The status is 1 if anything fails or the outputs differ.",
	.options =
	        (const struct command_option[]){
	                { "arch", "ARCH",
	                  "compile for this GPU, such as 8.9, and not for the first one here" },
	                { "repeat", "COUNT", "how many runs of each program are timed (5)" },
	                { "args", "WORDS", "the program's arguments, separated by blanks" },
	                { "timeout", "SECONDS",
	                  "stop any command, build or run that takes longer" },
	                { "logs", "DIR", "keep the logs there, and not under the root" },
	                { "no-check", NULL, "never validate" },
	                OPTION_JSON,
	                { 0 } },
	.most = ANY_NUMBER,
	.completes = ARGUMENTS_INSTALLED,
	.takes_rest = true,
	.run = run,
};
