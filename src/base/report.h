/* report.h - how the lower layers tell the user something without printing.
 * Until a front end listens, reports are dropped. Safe to call from any thread. */
#pragma once

#include "base/mem.h"

#include <stdbool.h>

enum report_level {
	REPORT_INFO,
	REPORT_NOTE,
	REPORT_WARNING,
};

struct progress {
	uint64_t unpacked, total; /* bytes of archive; unpacking follows downloading closely */
	bool finished;
};

struct listener {
	void (*message)(enum report_level level, const char *text);
	void (*progress)(const struct progress *progress);
};

/* Borrowed for the rest of the run. NULL drops reports again. Returns the one before. */
const struct listener *report_listen(const struct listener *listener);

bool report_is_heard(void);

void report(enum report_level level, const char *format, ...) PRINTF_LIKE(2, 3);
void report_progress(const struct progress *progress);
