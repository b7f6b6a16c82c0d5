#include "commands/ui.h"

#include "commands/progress.h"
#include "select/settings.h"

#include <sys/ioctl.h>
#include <unistd.h>

static bool is_colourful(FILE *stream)
{
	return isatty(fileno(stream)) && str_empty(getenv("NO_COLOR")) &&
	       !str_eq(getenv("TERM"), "dumb");
}

/* Up to the next blank outside 'quotes', which hold commands and paths that get copied. */
static size_t word_length(const char *text)
{
	const char *end = *text == '\'' ? strchr(text + 1, '\'') : NULL;
	end = end ? end : text;
	return (size_t)(end - text) + strcspn(end, " ");
}

/* Broken between words; a word that is longer than a line stays whole. */
static char *wrapped(const char *text, size_t column, size_t indent, size_t width)
{
	struct strbuf out = { 0 };
	for (const char *at = text; *at;) {
		size_t gap = strspn(at, " ");
		size_t length = word_length(at + gap);
		if (*at == ' ' && column > indent && column + gap + length > width) {
			strbuf_printf(&out, "\n%*s%.*s", (int)indent, "", (int)length, at + gap);
			column = indent + length;
		} else {
			strbuf_add(&out, at, gap + length);
			column += gap + length;
		}
		at += gap + length;
	}
	return strbuf_detach(&out);
}

/* 0 unless it is a terminal. */
static size_t width_of(FILE *stream)
{
	struct winsize size;
	return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col >= 40 ? size.ws_col : 0;
}

/* With ~ for the home directory, except inside a quoted command. */
static char *abbreviated(const char *text)
{
	const char *home = home_directory();
	struct strbuf out = { 0 };
	if (!home || strlen(home) < 2)
		return xstrdup(text);
	for (const char *at = text; *at;) {
		size_t length = word_length(at);
		size_t opening = strspn(at, "'(");
		const char *rest = str_after(at + opening, home);
		if (rest && *rest == '/' && rest < at + length)
			strbuf_printf(&out, "%.*s~%.*s", (int)opening, at,
			              (int)(at + length - rest), rest);
		else
			strbuf_add(&out, at, length ? length : 1);
		at += length ? length : 1;
	}
	return strbuf_detach(&out);
}

/* Printable, and on a terminal broken between words. A pipe gets each message on one line. */
static char *fitted(FILE *stream, const char *text, size_t column, size_t indent)
{
	auto_free char *safe = str_printable(text);
	size_t width = width_of(stream);
	if (!width)
		return str_steal(&safe);
	auto_free char *shorter = abbreviated(safe);
	return wrapped(shorter, column, indent, width);
}

bool ui_is_terminal(void)
{
	return isatty(STDOUT_FILENO);
}

bool ui_can_ask(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) &&
	       tcgetpgrp(STDIN_FILENO) == getpgrp() && str_empty(getenv("CI"));
}

bool ui_confirm(const char *question)
{
	char answer[16];
	if (!ui_can_ask())
		return false;
	auto_free char *line = xasprintf("cudaenv: %s [y/N]", question);
	auto_free char *text = fitted(stderr, line, 0, 2);
	fprintf(stderr, "%s ", text);
	return fgets(answer, sizeof(answer), stdin) &&
	       str_has_word("y yes", str_lower(str_trim(answer)));
}

static void say(const char *label, const char *colour, const char *text, bool verbatim)
{
	size_t column = strlen("cudaenv: ") + (label ? strlen(label) + strlen(": ") : 0);
	auto_free char *safe = verbatim ? str_printable(text) : fitted(stderr, text, column, 2);
	flockfile(stderr);
	fflush(stdout);
	progress_clear();
	if (!label)
		fprintf(stderr, "cudaenv: %s\n", safe);
	else if (is_colourful(stderr))
		fprintf(stderr, "cudaenv: \033[%sm%s:\033[m %s\n", colour, label, safe);
	else
		fprintf(stderr, "cudaenv: %s: %s\n", label, safe);
	funlockfile(stderr);
}

/* Several steps of one command may each come upon the same thing. */
static bool is_repeated(const char *text)
{
	static struct strlist said;
	flockfile(stderr);
	bool repeated = strlist_has(&said, text);
	strlist_add_once(&said, text);
	funlockfile(stderr);
	return repeated;
}

static void say_detail(const char *text)
{
	auto_free char *safe = str_printable(text);
	fprintf(stderr, "    %s\n", safe);
}

void ui_message(enum report_level level, const char *text)
{
	static const char *const labels[] = { NULL, "note", "warning" };
	if (level == REPORT_DETAIL)
		say_detail(text);
	else if (level == REPORT_INFO || !is_repeated(text))
		say(labels[level], level == REPORT_WARNING ? "1;33" : "1", text, false);
}

static void say_finding(const struct finding *finding, const char *detail)
{
	static const char *const colours[] = { "1;31", "1;33", "1" };
	say(severity_name(finding->severity), colours[finding->severity], finding->message, false);
	if (detail)
		say_detail(detail);
	if (*finding->fix)
		say("hint", "1;36", finding->fix, finding->fix_is_command);
}

void ui_start(void)
{
	static const struct listener printer = { ui_message, progress_show, say_finding };
	report_listen(&printer);
}

void ui_error(const struct error *err)
{
	say("error", "1;31", err->message, false);
	strlist_each (line, &err->details)
		say_detail(line);
	if (err->hint)
		say("hint", "1;36", err->hint, err->hint_is_verbatim);
}

void ui_result(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	auto_free char *safe = str_printable(text);
	puts(safe);
}

void ui_prose(size_t indent, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	auto_free char *lines = fitted(stdout, text, 0, indent);
	puts(lines);
}

void ui_fix(const struct finding *finding)
{
	if (finding->fix_is_command)
		ui_result("  fix: %s", finding->fix);
	else if (*finding->fix)
		ui_prose(7, "  fix: %s", finding->fix);
}

void table_add_row(struct rows *table, const char *const *cells, size_t count)
{
	struct strlist *row = array_push(table);
	for (size_t i = 0; i < count; i++)
		strlist_take(row, str_printable(cells[i] ? cells[i] : "-"));
}

/* While the table is wider than the terminal, its widest column gets the width 0. */
static void fit_columns(size_t *widths, size_t columns)
{
	for (size_t limit = width_of(stdout); limit;) {
		size_t total = 0;
		size_t widest = 0;
		for (size_t i = 0; i < columns; i++) {
			total += widths[i] ? widths[i] + 2 : 0;
			widest = widths[i] > widths[widest] ? i : widest;
		}
		if (total <= limit + 2)
			return;
		widths[widest] = 0;
	}
}

/* A cell whose column has no width goes on a line of its own: above if it is the first, else below.
 */
static void print_row(const struct strlist *row, const struct strlist *heading,
                      const size_t *widths)
{
	auto_strbuf line = { 0 };
	if (!widths[0] && row != heading && *row_field(row, 0))
		ui_prose(4, "%s", row_field(row, 0));
	for (size_t i = 0; i < heading->count; i++)
		if (widths[i] || !i)
			strbuf_printf(&line, "%-*s  ", (int)widths[i],
			              widths[i] ? row_field(row, i) : "");
	while (line.length && line.data[line.length - 1] == ' ')
		line.data[--line.length] = '\0';
	printf(row == heading && is_colourful(stdout) ? "\033[1m%s\033[m\n" : "%s\n",
	       strbuf_text(&line));
	for (size_t i = 1; row != heading && i < heading->count; i++) {
		auto_free char *label = str_lower(xstrdup(heading->items[i]));
		if (!widths[i] && *row_field(row, i))
			ui_prose(4, "  %s: %s", label, row_field(row, i));
	}
}

void ui_table(const struct rows *table)
{
	size_t columns = table->count ? table->items[0].count : 0;
	auto_free size_t *widths = xcalloc(columns + 1, sizeof(size_t));
	for (size_t i = 0; i < columns; i++) {
		widths[i] = 1;
		array_each (row, table)
			if (strlen(row_field(row, i)) > widths[i])
				widths[i] = strlen(row_field(row, i));
	}
	fit_columns(widths, columns);
	array_each (row, table)
		print_row(row, table->items, widths);
}

void ui_help_text(const char *text, size_t column)
{
	enum {
		HELP_WIDTH = 80
	};
	auto_free char *lines = wrapped(text, column, column, HELP_WIDTH);
	puts(lines);
}

void ui_json(json_t *value)
{
	json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
	putchar('\n');
	json_decref(value);
}

json_t *json_text(const char *text)
{
	json_t *value = text ? json_string(text) : json_null();
	auto_free char *safe = value ? NULL : str_printable(text);
	return value ? value : json_string(safe);
}

json_t *json_texts(const struct strlist *list)
{
	json_t *array = json_array();
	strlist_each (text, list)
		json_array_append_new(array, json_text(text));
	return array;
}

json_t *json_findings(const struct findings *findings)
{
	json_t *array = json_array();
	array_each (finding, findings) {
		json_t *remedy = json_array();
		array_each (command, &finding->remedy)
			json_array_append_new(remedy, json_texts(command));
		json_array_append_new(array,
		                      json_pack("{s:s,s:s,s:o,s:o,s:o}", "code", finding->code,
		                                "severity", severity_name(finding->severity),
		                                "message", json_text(finding->message), "fix",
		                                json_text(finding->fix), "remedy", remedy));
	}
	return array;
}
