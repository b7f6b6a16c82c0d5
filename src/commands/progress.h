/* progress.h - the progress of a download, on stderr: a bar on a terminal, and elsewhere a line
 * every ten seconds, so that a log shows life. */
#pragma once

#include "base/report.h"

void progress_show(const struct progress *progress);
/* Erases the bar, to make room for a message. The caller has locked stderr. */
void progress_clear(void);
