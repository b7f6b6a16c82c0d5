/* upgrading.h - moving a project, or the global choice, to the newest release that matches. */
#pragma once

#include "choose/context.h"

struct upgrade {
	bool of_project;
	char *from; /* the toolkit's name before; NULL if there was none */
	char *to;
};
#define auto_upgrade CLEANUP(upgrade_release) struct upgrade
void upgrade_release(struct upgrade *upgrade);

/* `within` is a version for the global choice to move in; NULL is its own minor version. */
bool upgrade_here(struct upgrade *upgrade, struct context *context, const char *within,
                  struct error *err);
