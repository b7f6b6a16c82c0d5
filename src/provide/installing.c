#include "provide/installing.h"

#include "base/fs.h"
#include "base/lock.h"
#include "base/report.h"
#include "check/saying.h"
#include "install/apply.h"
#include "install/compiler.h"
#include "install/relocate.h"
#include "provide/lending.h"
#include "select/root.h"

struct plans {
	struct plan *items;
	size_t count;
};

static void plans_release(struct plans *plans)
{
	array_each (plan, plans)
		plan_release(plan);
	free(plans->items);
}

/* One call of install_all(). All borrowed. */
struct installer {
	struct context *context;
	const struct order *order;
	const struct install_options *options;
	const char *generation; /* of the root, when the plans were made */
};

static void say_placed(const struct installer *installer, const struct installed *installed,
                       bool is_first)
{
	struct install_observer *observer = installer->options->observer;
	const struct toolkit *toolkit = installed->toolkit;
	bool has_news = installed->changed && (is_first || installed->request->libraries.count);
	if (observer)
		observer->placed(observer, installed);
	if (observer && has_news)
		report(REPORT_INFO, "the licences that apply are in %s/licenses", toolkit->path);
	if (!observer && installed->changed)
		report(REPORT_INFO, "installed CUDA %s in %s%s", toolkit->title, toolkit->path,
		       has_news ? "; its licences are in 'licenses' there" : "");
}

/* A toolkit that fails its proof sets *invalid, and is no error: the next one is still installed.
 */
static bool install_one(const struct installer *installer, struct plan *plan,
                        const struct request *request, bool *invalid, struct error *err)
{
	struct context *context = installer->context;
	const struct settings *settings = context->settings;
	const struct project *project = &installer->order->project;
	const struct toolkit *toolkit = &plan->ready;
	struct install_observer *observer = installer->options->observer;
	enum proof proof = installer->options->proof;
	struct installed installed = { installer->order, request, .toolkit = toolkit };
	struct goal goal = order_goal(installer->order, context, request);
	auto_toolkits before = { 0 };
	toolkits_of_root(&before, settings->root);
	CLEANUP(head_start_release)
	struct head_start head_start = { project, .base = context_base(context) };
	if (!plan_apply(plan, settings, &goal, installer->generation,
	                proof == PROOF_NONE ? NULL : &head_start, &installed.changed, err))
		return false;
	say_placed(installer, &installed, !before.count);

	auto_verdict verdict = { 0 };
	struct toolkit_use use = { settings, toolkit, project, context_base(context),
		                   &head_start.result };
	const char *last = verdict_last(settings->root, toolkit->name);
	if (!toolkit_make_usable(&use, &goal, proof == PROOF_NONE ? NULL : &verdict, err))
		return false;
	/* Activating the toolkit warns of a failure that is let pass here. */
	bool is_excused = proof == PROOF_OF_COMPILING && verdict_failed_after_compiling(&verdict);
	bool is_judged = proof != PROOF_NONE && !is_excused;
	if (is_judged) {
		verdict_say_news(&verdict, toolkit->title, last);
		installed.verdict = &verdict;
	}
	if (observer)
		observer->finished(observer, &installed);
	if (is_judged && verdict.kind == VERDICT_FAILED)
		*invalid = true;
	else
		lend_to_extension(context, project, toolkit);
	return true;
}

bool install_all(struct context *context, const struct order *order,
                 const struct install_options *options, struct toolkit *last, struct error *err)
{
	const struct settings *settings = context->settings;
	if (!root_check_for_writing(settings->root, err) ||
	    (!options->dry_run && !root_relocate(settings, LOCK_WAIT_FOR_EVER, err)))
		return false;

	auto_free char *generation = root_generation(settings->root);
	CLEANUP(plans_release) struct plans plans = { 0 };
	/* All first, so that a mistake in the last version changes nothing. */
	array_each (request, order) {
		struct goal goal = order_goal(order, context, request);
		if (!plan_make(array_push(&plans), settings, &goal, err))
			return false;
	}

	struct installer installer = { context, order, options, generation };
	bool invalid = false;
	for (size_t i = 0; i < plans.count; i++) {
		if (options->dry_run)
			options->observer->planned(options->observer, &plans.items[i]);
		else if (!install_one(&installer, &plans.items[i], &order->items[i], &invalid, err))
			return false;
	}
	if (last && plans.count)
		toolkit_move(last, &plans.items[plans.count - 1].ready);
	return !invalid || error_as(err, ERROR_VALIDATION);
}
