/* From what a project needs to the lines of its file, each with its reason: draft_infer() of
 * draft.h. */
#include "base/environ.h"
#include "choose/fit.h"
#include "choose/offer.h"
#include "commands/draft.h"
#include "commands/install_args.h"

/* What the user has said stays. */
static bool offer(struct draft *draft, const char *key, const char *value, const char *reason,
                  struct error *err)
{
	return draft_has(draft, key) ||
	       draft_change(draft, &(struct project_change){ key, value, reason }, err);
}

static char *reason_line(const struct want *want)
{
	auto_free char *reason = want_reason(want);
	return want->evidence ? evidence_text(want->evidence)
	                      : xasprintf("%s is %s", want->name, reason);
}

/* The parts that others need come along by themselves, and one with no source must be the user's
 * file. */
static bool is_written(const struct want *want)
{
	return !want->from_wheel && !want->needed_by &&
	       (!is_library(want->name) || library_named(want->name)->ask);
}

static bool add_components(struct draft *draft, struct error *err)
{
	auto_strlist parts = { 0 };
	auto_strlist reasons = { 0 };
	array_each (want, &draft->choice.wants) {
		if (!is_written(want) || is_library(want->name) ||
		    draft_has_component(draft, want->name))
			continue;
		strlist_add(&parts, want->name);
		strlist_take(&reasons, reason_line(want));
		if (!want->required && !draft->choice.needs_later_source)
			strlist_add(&draft->hoped, want->name);
	}
	auto_free char *value = strlist_join(&parts, ", ");
	auto_free char *reason = strlist_join(&reasons, "\n");
	if (parts.count && !offer(draft, "components", value, reason, err))
		return false;
	strlist_each (part, &parts)
		if (!draft_set_component(draft, part, true, err))
			return false;
	return true;
}

static bool add_libraries(struct draft *draft, struct error *err)
{
	array_each (want, &draft->choice.wants) {
		auto_free char *reason = reason_line(want);
		if (!is_library(want->name) || want->from_wheel || draft_has(draft, want->name))
			continue;
		if (!is_written(want))
			report(REPORT_WARNING,
			       "%s, and %s can only be added from its archive: 'cudaenv install --with ./FILE'",
			       reason, part_title(want->name));
		else if (!offer(draft, want->name, recommended_library(&draft->choice, want->name),
		                reason, err))
			return false;
	}
	return true;
}

/* PyTorch and CMake's `native` both fail where there is no GPU to ask. */
static bool add_arch(struct draft *draft, struct error *err)
{
	const struct project_facts *facts = &draft->needs.facts;
	const struct evidence *why = &facts->native_target;
	if (!why->file && !facts->names_target.file)
		why = &facts->builds_against[FRAMEWORK_TORCH];
	if (!why->file || draft->needs.driver.gpus.count || getenv("TORCH_CUDA_ARCH_LIST") ||
	    getenv("CUDAARCHS"))
		return true;
	auto_free char *text = evidence_text(why);
	auto_free char *reason = xasprintf("%s, and no GPU was visible", text);
	const char *arch =
	        version_at_least(version_of(draft->choice.version), 11, 0) ? "8.0+PTX" : "7.0+PTX";
	if (!draft_has(draft, "arch"))
		report(REPORT_INFO,
		       "no GPU is visible, so building for %s; 'cudaenv add arch=...' names yours",
		       arch);
	return offer(draft, "arch", arch, reason, err);
}

static bool add_redirect(struct draft *draft, struct error *err)
{
	const struct evidence *path = &draft->needs.facts.fixed_path;
	auto_free char *reason = path->file ? evidence_text(path) : NULL;
	return !reason || offer(draft, "redirect", "true", reason, err);
}

enum {
	LONGEST_LIST = 100 /* that still names places */
};

/* Such as "cuBLAS, cuRAND (Makefile:118); NVML (main.cu:3)". */
static char *list_wants(const struct wants *wants, bool from_wheel)
{
	struct strbuf text = { 0 };
	auto_free char *last = NULL;
	array_each (want, wants) {
		if (from_wheel ? !want->from_wheel : !is_written(want))
			continue;
		char *reason = text.length < LONGEST_LIST ? want_reason(want)
		                                          : xstrdup("see " PROJECT_FILE);
		if (last && str_eq(last, reason))
			strbuf_puts(&text, ", ");
		else if (last)
			strbuf_printf(&text, " (%s); ", last);
		strbuf_puts(&text, part_title(want->name));
		str_replace(&last, reason);
	}
	if (last)
		strbuf_printf(&text, " (%s)", last);
	return strbuf_detach(&text);
}

static void announce(const struct draft *draft)
{
	const struct evidence *path = &draft->needs.facts.fixed_path;
	auto_free char *fetched = list_wants(&draft->choice.wants, false);
	auto_free char *lent = list_wants(&draft->choice.wants, true);
	auto_free char *fixed = path->file ? evidence_text(path) : NULL;
	if (draft->choice.decider)
		report(REPORT_INFO, "CUDA %s: %s", draft->choice.version, draft->choice.decider);
	if (*fetched)
		report(REPORT_INFO, "with %s", fetched);
	if (*lent)
		report(REPORT_INFO, "the Python environment's wheels have %s", lent);
	if (fixed && !draft_has(draft, "redirect"))
		report(REPORT_INFO, "%s, which will be redirected", fixed);
}

static bool choose(struct draft *draft, struct invocation *call, struct error *err)
{
	auto_free char *given = project_value(draft->text, "version");
	auto_free char *gcc = project_value(draft->text, "gcc");
	if (gcc)
		draft->needs.gcc = str_to_int(gcc);
	if (!given)
		return recommend_on_offer(&draft->choice, &draft->needs, &call->settings,
		                          source_option(call), err);
	auto_strlist known = { 0 };
	struct spec spec = spec_of(given);
	known_releases(&known);
	const char *release = spec_newest(&spec, &known);
	if (!release)
		return true;
	draft->choice.version = version_text(version_of(release), 2);
	wants_list(&draft->choice.wants, &draft->needs, version_of(release));
	return true;
}

bool draft_infer(struct draft *draft, struct invocation *call, char *const *command,
                 struct error *err)
{
	if (!draft->path)
		return true;
	if (!needs_gather(&draft->needs, &call->settings, &(struct described){ .command = command },
	                  err))
		return false;
	strlist_each (skipped, &draft->needs.facts.skipped)
		report(REPORT_NOTE, "%s", skipped);
	if (draft->needs.uses_cuda && !choose(draft, call, err))
		return false;
	if (!draft->choice.version)
		return true;
	announce(draft);
	auto_free char *reason = str_substitute(str_or(draft->choice.decider, ""), "\n", "\\n");
	return offer(draft, "version", draft->choice.version, reason, err) &&
	       offer(draft, "profile", "minimal", NULL, err) && add_components(draft, err) &&
	       add_libraries(draft, err) && add_arch(draft, err) && add_redirect(draft, err);
}
