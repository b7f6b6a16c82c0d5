/* ui.h - everything that reaches the terminal. Results go to stdout and messages to stderr, with
 * control bytes made harmless; colour and progress bars appear only on a terminal. */
#pragma once

#include "base/error.h"
#include "base/findings.h"
#include "base/report.h"
#include "base/rows.h"

#include <jansson.h>
#include <stdio.h>

/* Makes report() print. */
void ui_start(void);

void ui_message(enum report_level level, const char *text);
void ui_error(const struct error *err);

/* One line of a result. */
void ui_result(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same for sentences, which a terminal gets in lines of its width, the later ones indented. */
void ui_prose(size_t indent, const char *format, ...) PRINTF_LIKE(2, 3);
/* A finding's fix, under it. A command stays whole. */
void ui_fix(const struct finding *finding);
/* Whether results go to a person. */
bool ui_is_terminal(void);
/* False at once unless somebody at a terminal can answer. */
bool ui_confirm(const char *question);
/* Whether a person at a terminal could answer that. */
bool ui_can_ask(void);
/* Aligned columns; the first row is the heading. */
void ui_table(const struct rows *table);
/* Adds a row of these cells, which are copied. NULL is shown as "-". */
#define table_row(table, ...)                                                                      \
	table_add_row(table, (const char *const[]){ __VA_ARGS__ },                                 \
	              ARRAY_SIZE(((const char *const[]){ __VA_ARGS__ })))
void table_add_row(struct rows *table, const char *const *cells, size_t count);
/* A paragraph of help, in lines of 80 columns that start at `column`, where the cursor is. */
void ui_help_text(const char *text, size_t column);

/* Prints the value, and releases it. */
void ui_json(json_t *value);
/* null for NULL. Bytes that are not UTF-8 are escaped rather than refused. */
json_t *json_text(const char *text);
json_t *json_texts(const struct strlist *list);
json_t *json_findings(const struct findings *findings);
