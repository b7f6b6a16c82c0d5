/* findings.h - what a check or a diagnosis has to say, each with a stable code. */
#pragma once

#include "base/mem.h"

/* Worst first. */
enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_NOTE,
};

struct finding {
	enum severity severity;
	char *code;
	char *message;
	char *fix; /* "" if there is nothing to do */
};

struct findings {
	struct finding *items;
	size_t count;
};
#define auto_findings CLEANUP(findings_release) struct findings

/* The result is borrowed, and valid until the next addition. */
struct finding *findings_add(struct findings *list, enum severity severity, const char *code,
                             const char *format, ...) PRINTF_LIKE(4, 5);
void finding_fix(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

/* The first of that severity or code, or NULL. */
const struct finding *findings_first(const struct findings *list, enum severity severity);
const struct finding *findings_get(const struct findings *list, const char *code);
void findings_release(struct findings *list);

const char *severity_name(enum severity severity);
