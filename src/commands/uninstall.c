#include "activate/shims.h"
#include "base/fs.h"
#include "commands/command.h"
#include "select/root.h"
#include "select/selection.h"
#include "store/collect.h"
#include "store/inspect.h"

/* A version must mean exactly one toolkit here, since the newest match is a poor guess. */
static char *name_meant(const struct settings *settings, const char *word, struct error *err)
{
	struct spec spec;
	if (!spec_parse(word, &spec, err))
		return NULL;
	/* It may be damaged, or half removed with only the global link left. */
	auto_free char *home = path_join("versions", spec.text);
	auto_free char *meta = path_join(home, META_DIR);
	auto_free char *link = path_join(settings->root, "current");
	auto_free char *global = path_read_link(link);
	if (str_is_name(spec.text) && (path_has(settings->root, meta) || str_eq(global, home)))
		return xstrdup(spec.text);

	auto_toolkits all = { 0 };
	auto_strlist names = { 0 };
	const struct toolkit *elsewhere = NULL;
	toolkits_list(&all, settings);
	array_each (toolkit, &all) {
		if (!spec_matches(&spec, toolkit->version) && !str_eq(toolkit->name, spec.text))
			continue;
		if (str_eq(toolkit->root, settings->root))
			strlist_add(&names, toolkit->name);
		else
			elsewhere = toolkit;
	}
	if (names.count == 1)
		return xstrdup(names.items[0]);
	auto_free char *list = strlist_join(&names, ", ");
	if (names.count)
		error_set(err, "'%s' could be any of %s", word, list);
	else if (elsewhere)
		error_set(err, "CUDA %s is in '%s', which is not yours to remove", elsewhere->name,
		          elsewhere->path);
	else
		error_set(err, "CUDA %s is not installed", spec.text);
	error_hint(err, "give a whole name, as 'cudaenv versions' lists it");
	return NULL;
}

static bool nothing_would_be_lost(const char *home, struct error *err)
{
	enum {
		SHOWN = 20
	};
	auto_inspection found = { 0 };
	if (!path_exists(home))
		return true;
	if (!inspect(&found, home, false, err))
		return error_hint(err,
		                  "it may hold files of yours; --force removes it all the same");
	strlist_merge(&found.extra, &found.changed);
	if (!found.extra.count)
		return true;
	error_set(err, "'%s' has files that cudaenv did not put there:", home);
	for (size_t i = 0; i < found.extra.count && i < SHOWN; i++)
		strlist_add(&err->details, found.extra.items[i]);
	if (found.extra.count > SHOWN)
		strlist_addf(&err->details, "and %zu more, which 'cudaenv verify' lists",
		             found.extra.count - SHOWN);
	return error_hint(err, "move them elsewhere, or give --force to delete them too");
}

static bool release_global(const struct settings *settings, const char *name, const char *path,
                           struct error *err)
{
	auto_free char *link = path_join(settings->root, "current");
	auto_free char *target = path_read_link(link);
	if (!target || !(str_eq(str_after(target, "versions/"), name) || str_eq(target, path)))
		return true;
	report(REPORT_NOTE,
	       "%s was the global toolkit, so now there is none; choose one with 'cudaenv global'",
	       name);
	if (!fs_remove(link, err))
		return false;
	root_touch(settings->root);
	return true;
}

/* gcc@11, or with the tag of a locked build gcc@11-3f2a9c1d. */
static char *compiler_named(const char *root, const char *name)
{
	const char *rest = name + strlen("gcc@");
	return xasprintf("%s/compilers/gcc-%s", root, str_is_name(rest) ? rest : "0");
}

static bool remove_one(struct store *store, const struct settings *settings, const char *name,
                       struct error *err)
{
	if (str_after(name, "gcc@")) {
		auto_free char *home = compiler_named(settings->root, name);
		if (!store_discard(store, home, err))
			return false;
		root_touch(settings->root);
		ui_result("removed %s", name);
		return true;
	}
	auto_toolkit toolkit = { 0 };
	toolkit_open(&toolkit, settings->root, name);
	if (!remove_toolkit(store, name, err) || !release_global(settings, name, toolkit.path, err))
		return false;
	if (toolkit.record.source == SOURCE_ADOPTED)
		ui_result("forgot %s; %s is untouched", name, toolkit_origin(&toolkit));
	else
		ui_result("removed CUDA %s", name);
	return true;
}

static char *target_of(const struct invocation *call, const char *word, struct error *err)
{
	const char *root = call->settings.root;
	if (str_after(word, "gcc@")) {
		auto_free char *home = compiler_named(root, word);
		if (root_is_our_tree(home))
			return option(call, "force") || nothing_would_be_lost(home, err)
			               ? xstrdup(word)
			               : NULL;
		error_set(err, "cudaenv has not installed %s", word);
		error_hint(err, "its compilers are in %s/compilers", root);
		return NULL;
	}
	auto_free char *name = name_meant(&call->settings, word, err);
	auto_free char *home = name ? xasprintf("%s/versions/%s", root, name) : NULL;
	return name && (option(call, "force") || nothing_would_be_lost(home, err))
	               ? str_steal(&name)
	               : NULL;
}

/* Adds the names of a release and its trees with libraries, if the word means those and the user
 * agrees. */
static void offer_together(const struct settings *settings, const char *word, struct strlist *names)
{
	auto_toolkits all = { 0 };
	auto_strlist found = { 0 };
	struct spec spec = spec_of(word);
	const struct toolkit *first = NULL;
	toolkits_of_root(&all, settings->root);
	array_each (toolkit, &all) {
		if (!spec_matches(&spec, toolkit->version))
			continue;
		if (first && !identity_same_base(&first->identity, &toolkit->identity))
			return;
		first = toolkit;
		strlist_add(&found, toolkit->name);
	}
	strlist_sort(&found);
	auto_free char *list = strlist_join(&found, ", ");
	auto_free char *question = xasprintf("remove all of %s?", list);
	if (found.count > 1 && ui_confirm(question))
		strlist_merge(names, &found);
}

/* What this project's pin chooses, if it is to go; else NULL. */
static char *pinning_file(struct context *context, const struct strlist *names)
{
	auto_selection selection = { 0 };
	if (!context_try_select(context, &selection) || selection.origin != ORIGIN_PROJECT ||
	    !selection.toolkit.name || !strlist_has(names, selection.toolkit.name))
		return NULL;
	return xasprintf("%s pins %s", selection.project.path, selection.toolkit.name);
}

static enum status run(struct invocation *call, struct error *err)
{
	auto_store store = { 0 };
	auto_strlist names = { 0 };
	if (!root_check_for_writing(call->settings.root, err))
		return STATUS_FAILED;
	/* Asked before the root is locked, so that nobody waits for the answer. */
	auto_strlist words = { 0 };
	strlist_each (word, &call->arguments) {
		auto_strlist together = { 0 };
		offer_together(&call->settings, word, &together);
		if (!together.count)
			strlist_add(&together, word);
		strlist_merge(&words, &together);
	}
	if (root_exists(call->settings.root) &&
	    !store_open(&store, &call->settings, "'cudaenv uninstall'", err))
		return STATUS_FAILED;
	strlist_each (word, &words) {
		auto_free char *name = target_of(call, word, err);
		if (!name)
			return STATUS_FAILED;
		strlist_add_once(&names, name);
	}
	auto_free char *pinned = pinning_file(&call->context, &names);
	if (pinned)
		report(REPORT_WARNING, "%s; 'cudaenv install' brings it back", pinned);
	strlist_each (name, &names)
		if (!remove_one(&store, &call->settings, name, err))
			return STATUS_FAILED;
	if (!shims_prune(&call->settings, err))
		return STATUS_FAILED;

	auto_garbage garbage = { 0 };
	auto_error ignored = { 0 }; /* The size is only a remark; 'gc' says what is wrong. */
	auto_free char *size = garbage_find(&garbage, &call->settings, &ignored) && garbage.bytes
	                               ? str_size(garbage.bytes)
	                               : NULL;
	if (size)
		report(REPORT_INFO, "%s stays stored for a quick reinstall; 'cudaenv gc' frees it",
		       size);
	return STATUS_DONE;
}

const struct command uninstall_command = {
	.name = "uninstall",
	.usage = "NAME...",
	.summary = "Remove toolkits",
	.details =
	        "On a terminal, it offers to take a release's trees with libraries along. An adopted toolkit is only forgotten. gcc@11 names a compiler that cudaenv installed. The unpacked archives stay in the store until 'cudaenv gc'.",
	.options =
	        (const struct command_option[]){
	                { "force", NULL, "also delete files that you put into the toolkit" },
	                { 0 } },
	.fewest = 1,
	.most = ANY_NUMBER,
	.completes = ARGUMENTS_INSTALLED,
	.run = run,
};
