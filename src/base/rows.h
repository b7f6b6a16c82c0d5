/* rows.h - lines of tab-separated fields: the format of cudaenv's tables and of its own state.
 *
 * Backslash, tab and newline within a field are written \\, \t and \n. Empty lines and lines that
 * start with # are skipped. In a file of keys and values the first field is the key; readers
 * ignore keys and trailing fields that they do not know, so both can be added later. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct rows {
	struct strlist *items;
	size_t count;
};
#define auto_rows CLEANUP(rows_release) struct rows

/* These append. */
void rows_parse(struct rows *rows, const char *text);
bool rows_read(struct rows *rows, const char *path, struct error *err);
/* Adds nothing if the file cannot be read. */
bool rows_try_read(struct rows *rows, const char *path);
void rows_release(struct rows *rows);

/* "" for a field that the row lacks. Borrowed. */
const char *row_field(const struct strlist *row, size_t index) __attribute__((returns_nonnull));
/* The first row with that key, or NULL. */
const struct strlist *rows_find(const struct rows *rows, const char *key);
/* Its second field, or NULL. */
const char *rows_get(const struct rows *rows, const char *key);

/* Appends one line. A NULL field is written as an empty one. */
#define row_write(buf, ...)                                                                        \
	row_write_fields(buf, (const char *const[]){ __VA_ARGS__ },                                \
	                 ARRAY_SIZE(((const char *const[]){ __VA_ARGS__ })))
void row_write_fields(struct strbuf *buf, const char *const *fields, size_t count);

/* A file of share/, such as "hooks/bash.sh". Aborts if it was not built in. */
const char *asset_text(const char *name) __attribute__((returns_nonnull));
/* share/tables/NAME.tsv, parsed on first use and kept. Not for use from threads. */
const struct rows *asset_table(const char *name) __attribute__((returns_nonnull));

/* Generated from share/ by build-aux/embed. Ends with a NULL name. */
extern const struct asset {
	const char *name;
	const unsigned char *text;
} assets[];
