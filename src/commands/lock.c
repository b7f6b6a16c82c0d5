#include "base/fs.h"
#include "commands/install_args.h"
#include "install/locking.h"
#include "machine/host.h"
#include "select/ini.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_project project = { 0 };
	if (!project_required(&project, "lock", err))
		return STATUS_FAILED;
	if (project.request.version.kind != SPEC_RANGE) {
		error_set(err, "'%s' is not a release, so it cannot be locked",
		          project.request.version.text);
		error_hint(err, "pin a version, as with 'cudaenv local 12.4'");
		return STATUS_FAILED;
	}
	auto_lockfile old = { 0 };
	auto_error damaged = { 0 };
	if (!lockfile_open(&old, &project, &damaged) && old.too_new) {
		error_move(err, &damaged);
		return STATUS_FAILED;
	}
	if (old.state == LOCK_CURRENT && !call->options.count &&
	    lock_is_whole(&old, &project, &call->settings)) {
		ui_prose(2, "%s is current: CUDA %s", old.path, old.exact.version.text);
		return STATUS_DONE;
	}
	auto_lockfile was = { 0 };
	auto_free char *saved = ini_load(old.path, &damaged);
	bool had_lock = saved && lockfile_parse(&was, old.path, saved, &damaged);
	if (lockfile_holds(&old))
		lockfile_relax(&old, &project.request);

	auto_lockfile lock = { 0 };
	struct relocking how = { &project, &old, source_option(call),
		                 .upgrade = option(call, "upgrade") != NULL };
	if (!lock_make(&lock, &call->settings, &how, err))
		return STATUS_FAILED;
	auto_free char *text = lockfile_text(&lock);
	if (!fs_write_text(old.path, text, 0644, err))
		return STATUS_FAILED;
	auto_strlist changes = { 0 };
	if (had_lock)
		lock_changes(&was, &lock, host_platform(&call->settings), &changes);
	strlist_each (change, &changes)
		report(REPORT_INFO, "%s", change);
	ui_prose(2, "wrote %s: CUDA %s from %s", old.path, lock.exact.version.text,
	         source_name(lock.source));
	return STATUS_DONE;
}

const struct command lock_command = {
	.name = "lock",
	.usage = "[--upgrade]",
	.summary = "Record the project's exact release and digests",
	.details =
	        "Writes .cudaenv.lock beside .cudaenv, for x86_64 and sbsa. While the two agree, 'cudaenv install' gives exactly those files, and the project uses that release. What was locked before stays, as far as the project still asks for it; otherwise an installed match is locked rather than a newer one.",
	.options =
	        (const struct command_option[]){
	                { "upgrade", NULL, "lock the newest releases that match" },
	                { "source", "nvidia|conda", "take the toolkit from this source" },
	                { 0 } },
	.run = run,
};
