/* report.h - how the lower layers tell the user something without printing.
 * Until a front end listens, reports are dropped. Safe to call from any thread. */
#pragma once

#include "base/findings.h"

enum report_level {
	REPORT_INFO,
	REPORT_NOTE,
	REPORT_WARNING,
	REPORT_DETAIL, /* a line that belongs under the report before it */
};

struct progress {
	uint64_t unpacked, total; /* bytes of archive; unpacking follows downloading closely */
	bool finished;
};

struct listener {
	void (*message)(enum report_level level, const char *text);
	/* These may be NULL. */
	void (*progress)(const struct progress *progress);
	void (*finding)(const struct finding *finding, const char *detail);
};

/* Borrowed for the rest of the run. NULL drops reports again. Returns the one before. */
const struct listener *report_listen(const struct listener *listener);

bool report_is_heard(void);

void report(enum report_level level, const char *format, ...) PRINTF_LIKE(2, 3);
void report_progress(const struct progress *progress);
/* With its fix. `detail` is a line to show between the two, or NULL. */
void report_finding(const struct finding *finding, const char *detail);
void report_findings(const struct findings *findings);
