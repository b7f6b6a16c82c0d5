/* findings.h - what a check or a diagnosis has to say, each with a stable code. */
#pragma once

#include "base/mem.h"
#include "base/rows.h"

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
	char *fix;           /* for people; "" if there is nothing to do */
	struct rows remedy;  /* the commands that cure it, as their words; none if no command can */
	bool fix_is_command; /* the fix is shell code to paste, and not a sentence */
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
/* The same for a fix that is shell code. */
void finding_fix_by_shell(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_copy_fix(struct finding *to, const struct finding *from);

/* Adds a command to the remedy. Words that are NULL are left out. */
#define finding_remedy(finding, ...)                                                               \
	finding_add_command(finding, (const char *const[]){ __VA_ARGS__ },                         \
	                    ARRAY_SIZE(((const char *const[]){ __VA_ARGS__ })))
void finding_add_command(struct finding *finding, const char *const *words, size_t count);
/* The same, and the whole remedy becomes the fix. */
#define finding_cure(finding, ...)                                                                 \
	(finding_remedy(finding, __VA_ARGS__), finding_spell_remedy(finding))
void finding_spell_remedy(struct finding *finding);
struct finding *findings_add_copy(struct findings *out, const struct finding *finding);

/* The first of that severity or code, or NULL. */
const struct finding *findings_first(const struct findings *list, enum severity severity);
const struct finding *findings_get(const struct findings *list, const char *code);
void findings_release(struct findings *list);

const char *severity_name(enum severity severity);
