/* pins.h - requirements of Python frameworks, in whichever file they stand. */
#pragma once

#include "project/document.h"
#include "project/reader.h"

enum pin_weight {
	PIN_IN_EXTRA, /* one of several that users choose from */
	PIN_REQUIRED,
	PIN_LOCKED,
};

/* Borrowed. */
struct pin_context {
	enum pin_weight weight;
	const char *index; /* the address that the package comes from; NULL for pip's own */
	const char *extra; /* the one that it stands in, or NULL */
	bool any_build;    /* it comes from conda */
};

/* Reads one requirement, such as "torch==2.1.2+cu118; sys_platform == 'linux'", or a wheel's
 * address. */
void pin_requirement(const struct file *file, const char *text, const struct pin_context *context);
/* In the form in which names are compared; NULL unless the requirement is about a framework. */
char *pin_package(const char *requirement);
/* Gives the project's facts one pin for each framework. */
void pins_settle(struct reading *reading);

/* Whether a PEP 508 marker may hold on this machine, with that extra or none. What is not known
 * holds. */
bool marker_holds(const char *marker, const char *extra);

/* Parses the file. If it cannot be, that is noted. */
bool parse_document(struct node *top, const struct file *file,
                    char *(*parse)(struct node *top, const char *text));
