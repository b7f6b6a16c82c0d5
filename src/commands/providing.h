/* providing.h - giving a command all that it needs, and installing what is missing. */
#pragma once

#include "commands/session.h"

/* Opens a session as session_open() does, after inferring a pin where there is none and installing
 * what it asks for. */
enum status session_provide(struct session *session, struct invocation *call, char *const *command,
                            struct error *err);
