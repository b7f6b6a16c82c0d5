/* ini.h - INI files as people save them.
 *
 * Accepted: any line ending, UTF-8 or UTF-16 with or without a byte order mark, indentation,
 * quoted values, `key: value`, keys in any case, lines of any length, and comments that start
 * with # or ; at the start of a line or after a blank. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Borrowed for the length of the call. */
struct ini_entry {
	const char *section; /* lower case; "" before the first */
	const char *key;     /* lower case; NULL for a line that is only a value */
	const char *value;
	int line;
	/* Offsets in the text: of the value without its quotes, and of its line with its ending. */
	size_t value_start, value_end, line_start, line_end;
};

/* The parser puts "FILE:LINE" in front of the visitor's error. */
typedef bool ini_visitor(const struct ini_entry *entry, void *context, struct error *err);

enum {
	INI_LIMIT = 64 << 10
};

/* Reads a file of at most that size as UTF-8. The caller frees the text. */
char *ini_load(const char *path, struct error *err);
/* The same for bytes in memory; path is for messages. A byte order mark stays, as this. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
char *ini_decode(const char *path, const char *bytes, size_t length, struct error *err);

/* A key that occurs twice in a section is an error. */
bool ini_visit(const char *path, const char *text, ini_visitor *visit, void *context,
               struct error *err);

/* Whether any line is a comment alone. */
bool ini_has_comment(const char *text);

bool ini_boolean(const char *value, bool *result, struct error *err);
/* Warns about a key, with the known one that it resembles. */
void ini_warn_unknown(const char *path, const struct ini_entry *entry, const struct strlist *known);
