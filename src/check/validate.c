#include "check/validate.h"

#include "activate/envfile.h"
#include "activate/shims.h"
#include "base/fs.h"
#include "base/report.h"
#include "check/stages.h"
#include "select/root.h"

static bool run_stages(struct verdict *verdict, const struct subject *subject, bool fresh,
                       struct error *err)
{
	struct pairing_query query = subject_query(subject);
	if (!stage_complete(verdict, subject)) {
		pairing_recall(&verdict->pairing, &query); /* It is part of the verdict's key. */
		return true;
	}
	/* Asked first, since the program is compiled for the GPUs that are there. */
	auto_strlist env = { 0 };
	workshop_environment(&env, subject, NULL);
	driver_probe(&verdict->driver, &env);
	verdict->results = xcalloc(verdict->driver.gpus.count, sizeof(*verdict->results));
	verdict->targets = toolkit_targets(subject->toolkit, &env);

	auto_workshop shop = { 0 };
	if (stage_build(verdict, &shop, subject, fresh, err) && stage_load(verdict, &shop) &&
	    stage_driver(verdict, subject) && verdict->driver.state == DRIVER_READY)
		stage_run(verdict, &shop);
	return !err->message;
}

/* The environment file is for everyone, so a project's own compiler stays out of it. */
static bool write_entry_points(const struct subject *subject, const struct pairing *pairing,
                               struct error *err)
{
	auto_free char *file = envfile_path(subject->settings->root, subject->toolkit->name);
	bool general = !subject_query(subject).gcc;
	return shims_refresh(subject->settings, err) &&
	       ((!general && path_exists(file)) ||
	        envfile_write(subject->settings, subject->toolkit, pairing, err));
}

bool validate(struct verdict *verdict, const struct subject *subject, enum effort effort,
              struct error *err)
{
	if (effort == EFFORT_RECALL && verdict_recall(verdict, subject)) {
		verdict_check_arch(verdict, subject);
		return true;
	}
	const char *name = subject->toolkit->name;
	auto_free char *dir = root_host_dir(subject->settings->root, name);
	auto_free char *path = path_join(dir, "lock");
	auto_free char *purpose = xasprintf("the validation of CUDA %s", name);
	if (!root_create(subject->settings->root, err) || !fs_mkdirs(dir, err))
		return error_wrap(err, "cannot validate CUDA %s", name);
	auto_close int lock = fs_lock(path, purpose, err);
	if (lock < 0)
		return error_wrap(err, "cannot validate CUDA %s", name);

	/* Whoever held the lock may have done the work. */
	if (effort != EFFORT_RECALL || !verdict_recall(verdict, subject)) {
		if (effort == EFFORT_RECALL)
			report(REPORT_INFO, "validating CUDA %s on this machine", name);
		verdict_release(verdict);
		if (!run_stages(verdict, subject, effort == EFFORT_FRESH, err) ||
		    !write_entry_points(subject, &verdict->pairing, err) ||
		    !verdict_store(verdict, subject, err))
			return error_wrap(err, "cannot validate CUDA %s", name);
	}
	verdict_check_arch(verdict, subject);
	return true;
}

bool prepare_unchecked(const struct subject *subject, struct error *err)
{
	struct pairing_query query = subject_query(subject);
	auto_pairing pairing = { 0 };
	auto_error none = { 0 };
	if (!root_create(subject->settings->root, err) ||
	    (pairing_get(&pairing, &query, &none) && !pairing_store(&pairing, &query, err)))
		return false;
	return write_entry_points(subject, &pairing, err);
}
