/* switching.h - what 'shell', 'local' and 'global' have in common. */
#pragma once

#include "provide/session.h"

struct switching {
	enum origin scope; /* the shell, the project or the global choice */
	bool install;      /* a missing toolkit is installed unasked */
	bool force;        /* switch even if validation fails */
	bool no_check;
	bool require_gpu;
	bool (*confirm)(const char *question); /* asks the user whether to install */
};

/* Reads the version that a switch is asked for, and installs it if the user says so; `auto` becomes
 * the best one that is here. */
bool switch_version(struct context *context, const struct switching *how, const char *text,
                    struct spec *spec, struct error *err);
/* Validates the session's toolkit, and mentions the build directories that the switch leaves
 * stale. False means that nothing may change. */
bool switch_allowed(const struct session *session, const struct switching *how, struct error *err);
/* Says so if something else still decides in this directory. */
void switch_warn_if_overridden(struct context *context, enum origin scope);
