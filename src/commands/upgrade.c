#include "commands/command.h"
#include "provide/upgrading.h"

static enum status run(struct invocation *call, struct error *err)
{
	auto_upgrade upgrade = { 0 };
	if (!upgrade_here(&upgrade, &call->context, argument(call, 0), err))
		return STATUS_FAILED;
	const char *what = upgrade.of_project ? "this project" : "the global choice";
	if (str_eq(upgrade.from, upgrade.to))
		ui_prose(2, "%s has the newest match already: CUDA %s", what, upgrade.to);
	else if (upgrade.from)
		ui_prose(2, "upgraded %s from CUDA %s to %s", what, upgrade.from, upgrade.to);
	else
		ui_prose(2, "%s now has CUDA %s", what, upgrade.to);
	return STATUS_DONE;
}

const struct command upgrade_command = {
	.name = "upgrade",
	.usage = "[VERSION]",
	.summary = "Move this project, or the global choice, to the newest match",
	.details =
	        "Installs the newest release that the pin allows and this machine can run, and the newest of its libraries, and renews the lock if there is one. Outside a project, the global choice moves within its minor version, or within VERSION. The old toolkit stays installed.",
	.most = 1,
	.completes = ARGUMENTS_RELEASES,
	.run = run,
};
