#include "check/validate.h"

#include "activate/envfile.h"
#include "activate/shims.h"
#include "base/fs.h"
#include "base/lock.h"
#include "base/report.h"
#include "check/stages.h"
#include "select/hosts.h"
#include "select/root.h"

static bool run_stages(struct verdict *verdict, const struct toolkit_use *use, bool fresh,
                       struct error *err)
{
	struct pairing_query query = use_pairing_query(use);
	if (!stage_complete(verdict, use)) {
		pairing_recall(&verdict->pairing, &query); /* It is part of the verdict's key. */
		return true;
	}
	stage_machine(verdict, use);
	auto_test_build test = { 0 };
	if (stage_build(verdict, &test, use, fresh, err) && stage_load(verdict, &test) &&
	    stage_driver(verdict, use) && verdict->driver.state == DRIVER_READY)
		stage_run(verdict, &test);
	return !err->message;
}

static bool choose_unchecked(struct pairing *pairing, const struct pairing_query *query,
                             struct error *err)
{
	/* A toolkit can be used without a compiler, and nvcc says so when it needs one. */
	auto_error none = { 0 };
	return !pairing_get(pairing, query, &none) || pairing_store(pairing, query, err);
}

/* The environment file is for everyone, so a project's or a shell's own compiler stays out of it.
 */
static bool write_entry_points(const struct toolkit_use *use, const struct pairing *pairing,
                               struct error *err)
{
	if (!shims_refresh(use->settings, err))
		return false;
	auto_strlist plain = { 0 };
	env_copy(&plain, use->base);
	env_set(&plain, "NVCC_CCBIN", NULL);
	env_set(&plain, "NVCC_PREPEND_FLAGS", NULL);
	env_set(&plain, "NVCC_APPEND_FLAGS", NULL);
	if (plain.count == use->base->count && (!use->project || !use->project->request.gcc))
		return envfile_write(use->settings, use->toolkit, pairing, err);
	struct pairing_query query = { use->settings, use->toolkit, &plain, NULL };
	auto_pairing general = { 0 };
	return choose_unchecked(&general, &query, err) &&
	       envfile_write(use->settings, use->toolkit, &general, err);
}

bool validate(struct verdict *verdict, const struct toolkit_use *use, enum effort effort,
              struct error *err)
{
	if (effort == EFFORT_RECALL && verdict_recall(verdict, use)) {
		verdict_check_arch(verdict, use);
		return true;
	}
	const char *name = use->toolkit->name;
	const char *title = use->toolkit->title;
	auto_free char *dir = host_dir(use->settings->root, name);
	auto_free char *path = path_join(dir, "lock");
	auto_free char *purpose = xasprintf("the validation of CUDA %s", title);
	if (!root_create(use->settings->root, err) ||
	    !host_dir_create(use->settings->root, name, err))
		return error_wrap(err, "cannot validate CUDA %s", title);
	int wait_seconds = effort == EFFORT_RECALL ? LOCK_WAIT_BRIEFLY : LOCK_WAIT_FOR_EVER;
	auto_close int lock = lock_take(path, purpose, wait_seconds, err);
	if (lock < 0)
		return error_wrap(err, "cannot validate CUDA %s", title);

	/* Whoever held the lock may have done the work. */
	if (effort != EFFORT_RECALL || !verdict_recall(verdict, use)) {
		if (effort == EFFORT_RECALL)
			report(REPORT_INFO, "validating CUDA %s on this machine", title);
		verdict_release(verdict);
		if (!run_stages(verdict, use, effort == EFFORT_FRESH, err) ||
		    !write_entry_points(use, &verdict->pairing, err) ||
		    !verdict_store(verdict, use, err))
			return error_wrap(err, "cannot validate CUDA %s", title);
	}
	verdict_check_arch(verdict, use);
	return true;
}

bool prepare_unchecked(const struct toolkit_use *use, struct error *err)
{
	struct pairing_query query = use_pairing_query(use);
	auto_pairing pairing = { 0 };
	return root_create(use->settings->root, err) && choose_unchecked(&pairing, &query, err) &&
	       write_entry_points(use, &pairing, err);
}
