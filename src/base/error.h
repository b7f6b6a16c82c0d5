/* error.h - what failed, why, and the next step.
 *
 * A fallible function returns false (or NULL) and fills an error. The setters return false, so
 * that `return error_set(...)` reads well.
 *
 * Code decides by an error's kind or code, never by its words. An error is dropped only where a
 * comment says why; a function with "try" in its name is for callers that need no reason. */
#pragma once

#include "base/text.h"

enum error_kind {
	ERROR_FAILED,
	ERROR_USAGE,
	ERROR_VALIDATION,
	/* A source cannot be reached, or lacks the release: the next source may be tried. */
	ERROR_UNREACHABLE,
	ERROR_ABSENT,
	/* The user's command does not exist, or cannot be started. */
	ERROR_NO_SUCH_COMMAND,
	ERROR_CANNOT_RUN,
};

/* All zero is "no error". */
struct error {
	char *message;
	char *cause; /* the end of the message: what went wrong, without what was being done */
	struct strlist details; /* lines to show under the message */
	char *hint;             /* may be NULL */
	bool hint_is_verbatim;  /* it is to be copied, so it is never wrapped */
	enum error_kind kind;
	int code; /* errno, if a system call failed */
};
#define auto_error CLEANUP(error_release) struct error

/* Replaces whatever err held. */
#define error_set(err, ...) (error_put(err, __VA_ARGS__), error_false())
/* The same, followed by ": " and the text of errno. */
#define error_errno(err, ...) (error_put_errno(err, __VA_ARGS__), error_false())
/* Puts what the caller was doing in front of the message. */
#define error_wrap(err, ...) (error_put_context(err, __VA_ARGS__), error_false())
#define error_hint(err, ...) (error_put_hint(err, __VA_ARGS__), error_false())

static inline bool error_as(struct error *err, enum error_kind kind)
{
	err->kind = kind;
	return false;
}

/* Replaces *to by *from, and empties *from. */
void error_move(struct error *to, struct error *from);
void error_copy(struct error *to, const struct error *from);
void error_release(struct error *err);
/* The message and the hint as cudaenv prints them, for another program to print. */
char *error_text(const struct error *err);

/* The parts of the macros above, which keep the result visible to static analysis. */
static inline bool error_false(void)
{
	return false;
}
void error_put(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_put_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_put_context(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_put_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
