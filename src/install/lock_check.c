#include "install/lock_check.h"

static bool suggest_upgrade(struct error *err)
{
	return error_hint(
	        err,
	        "nothing was installed; if the change is expected, run 'cudaenv lock --upgrade'");
}

static bool check_component(const struct goal *goal, const char *platform,
                            struct component *offered, struct error *err)
{
	const struct component *locked =
	        lockfile_component(lockfile_platform(goal->lock, platform), offered->name);
	bool current = goal->lock->state == LOCK_CURRENT;
	bool wanted = request_wants_part(goal->request, offered->part);
	if (!locked && current && wanted) {
		error_set(err, "the lock lacks '%s' for %s", offered->name, platform);
		return error_hint(err, "run 'cudaenv lock'");
	}
	if (!locked || (!current && !wanted))
		return true;
	if (!offered->sha256)
		offered->sha256 = xstrdup(locked->sha256);
	if (str_eq(offered->version, locked->version) && str_eq(offered->sha256, locked->sha256))
		return true;
	error_set(err, "the lock has %s %s with SHA-256 %s, but the source lists %s with %s",
	          locked->name, locked->version, locked->sha256, offered->version, offered->sha256);
	return suggest_upgrade(err);
}

static bool check_offered(const struct components *locked, const struct components *offered,
                          struct error *err)
{
	array_each (component, locked) {
		if (components_find(offered, component->name))
			continue;
		error_set(err, "the lock has '%s', which the source does not list for this project",
		          component->name);
		return suggest_upgrade(err);
	}
	return true;
}

bool lock_check(const struct goal *goal, struct recipe *recipe, struct error *err)
{
	struct record *record = &recipe->record;
	if (!goal->lock)
		return true;
	array_each (component, &record->components)
		if (!check_component(goal, record->platform, component, err))
			return false;
	const struct locked_platform *locked = lockfile_platform(goal->lock, record->platform);
	return goal->lock->state != LOCK_CURRENT ||
	       (check_offered(&locked->toolkit, &record->components, err) &&
	        check_offered(&locked->libraries, &record->components, err));
}
