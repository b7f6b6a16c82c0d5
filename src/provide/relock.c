#include "provide/relock.h"

#include "base/path.h"
#include "base/report.h"
#include "install/locking.h"
#include "select/ini.h"
#include "select/project_edit.h"

void lock_change_release(struct lock_change *change)
{
	free(change->path);
	free(change->stamp);
	free(change->saved);
	free(change->text);
}

static char *stamp_of(const char *path)
{
	struct strbuf stamp = { 0 };
	path_stamp(&stamp, path);
	return strbuf_detach(&stamp);
}

bool lock_change_is_overtaken(const struct lock_change *change)
{
	auto_free char *now = change->path ? stamp_of(change->path) : NULL;
	return !str_eq(now, change->stamp);
}

/* The newest release within the pin that a damaged lock still names. A merge may have left two. */
static struct spec surviving_release(const char *text, const struct spec *pinned)
{
	auto_strlist lines = { 0 };
	auto_strlist releases = { 0 };
	strlist_words(&lines, text, "\r\n");
	strlist_each (line, &lines) {
		auto_free char *release = project_value(line, "release");
		if (release && version_of(release).count == 3)
			strlist_add(&releases, release);
	}
	const char *newest = spec_newest(pinned, &releases);
	return newest ? spec_of(newest) : (struct spec){ 0 };
}

/* Says that a damaged lock is being replaced, and returns the release to stay with, if any. */
static struct spec give_up_damaged(struct order *order, enum relock when, const char *text,
                                   const struct error *damage)
{
	struct spec kept = { 0 };
	if (when == RELOCK_MAKE)
		kept = surviving_release(text, &order->project.request.version);
	report(REPORT_WARNING, "replacing a damaged lock: %s", damage->message);
	if (kept.kind != SPEC_NONE)
		report(REPORT_DETAIL, "its release, %s, stays; all else is chosen afresh",
		       kept.text);
	char *path = str_steal(&order->lock.path);
	lockfile_release(&order->lock);
	order->lock.path = path;
	return kept;
}

static bool is_due(const struct order *order, struct context *context, enum relock when)
{
	const struct lockfile *lock = &order->lock;
	const struct request *request = &order->project.request;
	if (request->version.kind != SPEC_RANGE)
		return false;
	switch (when) {
	case RELOCK_FOLLOW:
		return lock->state == LOCK_CURRENT ? lock->exact.gcc != request->gcc
		                                   : lock->state != LOCK_NONE;
	case RELOCK_UPGRADE:
		return lock->state != LOCK_NONE;
	case RELOCK_MAKE:
		return lock->state != LOCK_CURRENT || order->source ||
		       !lock_is_whole(lock, &order->project, context);
	case RELOCK_MAKE_NEWEST:
		return true;
	case RELOCK_NEVER:
		break;
	}
	return false;
}

bool relock(struct order *order, struct context *context, enum relock when,
            const struct spec *release, struct lock_change *change, struct error *err)
{
	struct lockfile *lock = &order->lock;
	struct relocking how = { &order->project, lock, order->source,
		                 .upgrade = when == RELOCK_UPGRADE || when == RELOCK_MAKE_NEWEST };
	struct spec kept = { 0 };
	auto_error unreadable = {
		0
	}; /* lockfile_open() says the same, unless it is only absent. */
	change->path = lockfile_path(&order->project);
	change->stamp = stamp_of(change->path);
	change->saved = ini_load(change->path, &unreadable);
	if (!lockfile_open(lock, &order->project, err)) {
		if (lock->too_new || (when != RELOCK_MAKE && when != RELOCK_MAKE_NEWEST))
			return false;
		kept = give_up_damaged(order, when, change->saved, err);
		error_release(err);
	}
	if (!is_due(order, context, when))
		return true;
	if (kept.kind != SPEC_NONE)
		how.release = &kept;
	if (when == RELOCK_UPGRADE) {
		how.source = lock->source;
		how.release = release;
	}
	if (lockfile_holds(lock))
		lockfile_relax(lock, &order->project.request);
	change->text = lock_replace(lock, context, &how, err);
	return change->text != NULL;
}
