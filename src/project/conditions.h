/* conditions.h - how sure it is that a build reaches a line, given the conditions around it. */
#pragma once

#include "base/text.h"

/* The least sure first. */
enum certainty {
	NEVER,   /* with the switches as they are */
	GUARDED, /* by a test of some version, so the build fits itself to the toolkit */
	MAYBE,
	CERTAIN,
};

enum truth {
	IS_FALSE,
	IS_VERSION_TEST,
	IS_UNKNOWN,
	IS_TRUE,
};

/* Nested ifs. All zero is outside any. */
struct conditions {
	struct branch {
		enum certainty now, rest; /* of this branch, and of those after it */
		int indent;               /* for languages that nest by that */
		uint32_t marks, missed;   /* of this branch, and those that an earlier one lacked */
	} * items;
	size_t count;
	uint32_t on_every_way; /* the marks that no way through the ifs that have ended avoids */
};

/* An else or an end with no if is passed over. */
void conditions_if(struct conditions *conditions, enum truth truth);
void conditions_else_if(struct conditions *conditions, enum truth truth);
void conditions_end(struct conditions *conditions);
/* Marks the present branch. The bits mean what the caller likes. */
void conditions_mark(struct conditions *conditions, uint32_t marks);
enum certainty conditions_now(const struct conditions *conditions);
void conditions_release(struct conditions *conditions);

enum truth truth_not(enum truth truth);
/* Of a switch's value, such as ON or 0. */
enum truth truth_of_value(const char *value);
/* Of a name alone: true for what turns CUDA on or says Linux, false for another system or back end,
 * and otherwise unknown. */
enum truth truth_of_name(const char *name);
bool is_version_test(const char *text);
/* Of an expression in C, CMake, Meson or Python. `switches` has the known NAME=value, and any other
 * name is `otherwise`. Brackets are not heeded. */
enum truth truth_of(const char *expression, const struct strlist *switches, enum truth otherwise);
