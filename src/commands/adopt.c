#include "base/path.h"
#include "commands/command.h"
#include "provide/session.h"
#include "source/adopted.h"

static void explain_runtime(const struct installation *found, struct error *err)
{
	auto_free char *version = version_text(found->version, 2);
	error_set(err, "'%s' is runtime-only: it has the libraries of CUDA%s%s, but no compiler",
	          found->dir, *version ? " " : "", version);
	error_hint(err, "for the matching compiler, run 'cudaenv install %s'",
	           str_or(version, "VERSION"));
}

/* The name that it has already, else the wanted one, else the usual one made unique. */
static char *choose_name(const struct settings *settings, const struct installation *found,
                         const char *wanted, struct error *err)
{
	auto_toolkits known = { 0 };
	auto_strlist taken = { 0 };
	toolkits_of_root(&known, settings->root);
	array_each (toolkit, &known) {
		strlist_add(&taken, toolkit->name);
		if (!str_eq(toolkit_origin(toolkit), found->dir) || toolkit->identity.count)
			continue;
		if (!wanted || str_eq(wanted, toolkit->name))
			return xstrdup(toolkit->name);
		error_set(err, "'%s' is adopted already, as '%s'", found->dir, toolkit->name);
		error_hint(err, "to rename it, run 'cudaenv uninstall %s' first", toolkit->name);
		return NULL;
	}
	if (wanted && strlist_has(&taken, wanted)) {
		error_set(err, "the name '%s' is taken", wanted);
		error_hint(err, "choose another, or run 'cudaenv uninstall %s' first", wanted);
		return NULL;
	}
	auto_free char *usual = wanted ? xstrdup(wanted) : installation_name(found);
	char *name = xstrdup(usual);
	for (int number = 2; strlist_has(&taken, name); number++)
		str_replace(&name, xasprintf("%s-%d", usual, number));
	return name;
}

static bool adopt(struct invocation *call, const struct installation *found, json_t *results,
                  struct error *err)
{
	const struct settings *settings = &call->settings;
	auto_store store = { 0 };
	if (!store_open(&store, settings, "'cudaenv adopt'", err))
		return false;
	auto_free char *name = choose_name(settings, found, option(call, "name"), err);
	auto_toolkit toolkit = { 0 };
	auto_strlist base = { 0 };
	bool viewed = false;
	activation_base(&base);
	if (!name || !adopted_register(&store, found, name, &viewed, err))
		return false;
	if (!toolkit_open(&toolkit, settings->root, name))
		return error_set(err, "cannot read the record of '%s'", name);
	if (!prepare_unchecked(&(struct toolkit_use){ settings, &toolkit, NULL, .base = &base },
	                       err))
		return false;

	auto_free char *version = version_text(found->version, VERSION_PARTS);
	json_array_append_new(results, json_pack("{s:s,s:s,s:o,s:o}", "name", name, "version",
	                                         version, "origin", json_text(found->dir), "path",
	                                         json_text(toolkit.path)));
	if (!option(call, "json"))
		ui_result("adopted CUDA %s in %s as %s%s", version, found->dir, name,
		          viewed ? ", through a view" : "");
	return true;
}

static bool adopt_all(struct invocation *call, json_t *results, struct error *err)
{
	auto_installations all = { 0 };
	installations_find(&all, &call->settings);
	array_each (found, &all) {
		auto_error runtime = { 0 };
		if (found->kind == INSTALLATION_RUNTIME) {
			explain_runtime(found, &runtime);
			report(REPORT_NOTE, "%s; %s", runtime.message, runtime.hint);
		} else if (!adopt(call, found, results, err)) {
			return false;
		}
	}
	if (!json_array_size(results))
		report(REPORT_INFO,
		       "found no toolkit to adopt; give its path, or run 'cudaenv install auto'");
	return true;
}

static bool adopt_one(struct invocation *call, json_t *results, struct error *err)
{
	auto_installation found = { 0 };
	if (!installation_examine(&found, argument(call, 0), err))
		return false;
	if (found.kind == INSTALLATION_RUNTIME) {
		explain_runtime(&found, err);
		return false;
	}
	if (!path_within(found.dir, call->settings.root))
		return adopt(call, &found, results, err);
	error_set(err, "'%s' is one of cudaenv's own", found.dir);
	return error_hint(err, "'cudaenv versions' lists it");
}

static enum status run(struct invocation *call, struct error *err)
{
	const char *name = option(call, "name");
	if (name && !call->arguments.count)
		return usage_error(call, err, "--name needs a path");
	if (name &&
	    (spec_of(name).kind != SPEC_NAME || version_of(name).count || identity_of(name).count))
		return usage_error(
		        call, err,
		        "'%s' cannot be a name: start with a letter, use letters, digits and ._-, and let it not read as a version",
		        name);
	json_auto_t *results = json_array();
	if (!(call->arguments.count ? adopt_one : adopt_all)(call, results, err))
		return STATUS_FAILED;
	if (option(call, "json"))
		ui_json(json_incref(results));
	return STATUS_DONE;
}

const struct command adopt_command = {
	.name = "adopt",
	.usage = "[PATH] [--name NAME]",
	.summary = "Register toolkits that are already on this machine",
	.details =
	        "With no path, looks in /usr/local and /opt, for Debian's package and the HPC SDK, and in your conda and Python environments. Nothing there is changed: a toolkit that is scattered or needs mending gets a view of links under the root. Adopt it again after it is upgraded.",
	.options = (const struct command_option[]){ { "name", "NAME", "what to call it" },
	                                            OPTION_JSON,
	                                            { 0 } },
	.most = 1,
	.run = run,
};
