/* switching.h - what 'shell', 'local' and 'global' have in common. */
#pragma once

#include "commands/session.h"

#define SWITCH_OPTIONS                                                                             \
	{ "install", NULL, "install it first if need be; on a terminal, that is offered" },        \
	        { "force", NULL, "switch even if validation fails" },                              \
	        { "no-check", NULL, "skip validation" },                                           \
	{                                                                                          \
		"require-gpu", NULL, "refuse unless the kernel ran on a GPU"                       \
	}

/* Reads the version that a switch is asked for, and installs it if the user says so; `auto` becomes
 * the best one that is here. */
bool switch_version(const struct invocation *call, const char *text, struct spec *spec,
                    struct error *err);
/* Validates the session's toolkit as the options say, and mentions the build directories that
 * the switch leaves stale. False means that nothing may change. */
bool switch_allowed(const struct invocation *call, const struct session *session,
                    struct error *err);
/* Says so if something else still decides in this directory. */
void switch_warn_if_overridden(const struct settings *settings, enum origin origin);
