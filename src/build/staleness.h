/* staleness.h - make, Ninja and Go go by dates and command lines, and so keep the objects that
 * another toolkit or compiler made. 'run' says so once for each such change. */
#pragma once

#include "project/last_build.h"
#include "provide/session.h"

/* Fills in what the activated session builds with, warns if the project's last build differs, and
 * notes the new state. Does nothing outside a project. With `is_said`, another warning has already
 * told the user to start afresh. Returns whether the project was built before. */
bool note_what_builds(struct last_build *now, const struct session *session, bool is_said);
/* Notes a later change of that state. */
void remember_build(const struct last_build *now, const struct session *session);
