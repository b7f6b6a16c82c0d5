#include "select/ini.h"

#include "base/fs.h"
#include "base/report.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>

enum {
	NAME_LIMIT = 48, /* inih cuts longer section names in silence */
};

#define NO_BREAK_SPACE "\xc2\xa0"

/* Characters outside the basic plane can only be in comments, so they become U+FFFD. */
static void add_utf16(struct strbuf *text, const unsigned char *bytes, size_t length, bool big)
{
	for (size_t i = 0; i + 1 < length; i += 2) {
		unsigned code = big ? bytes[i] << 8 | bytes[i + 1] : bytes[i + 1] << 8 | bytes[i];
		if (code >= 0xd800 && code <= 0xdfff)
			code = 0xfffd;
		if (code >= 0x800) {
			strbuf_putc(text, (char)(0xe0 | code >> 12));
			strbuf_putc(text, (char)(0x80 | (code >> 6 & 0x3f)));
		} else if (code >= 0x80) {
			strbuf_putc(text, (char)(0xc0 | code >> 6));
		}
		strbuf_putc(text, (char)(code < 0x80 ? code : 0x80 | (code & 0x3f)));
	}
}

char *ini_decode(const char *path, const char *bytes, size_t length, struct error *err)
{
	const unsigned char *raw = (const unsigned char *)bytes;
	bool even = length >= 2 && length % 2 == 0;
	bool little = even && ((raw[0] == 0xff && raw[1] == 0xfe) || (raw[0] && !raw[1]));
	bool big = even && ((raw[0] == 0xfe && raw[1] == 0xff) || (!raw[0] && raw[1]));
	auto_strbuf text = { 0 };
	if (little || big)
		add_utf16(&text, raw, length, big);
	else
		strbuf_add(&text, bytes, length);
	if (text.length && text.data[text.length - 1] == '\x1a') /* DOS's end-of-file mark */
		text.data[--text.length] = '\0';
	if (strlen(strbuf_text(&text)) != text.length) {
		error_set(err, "it is not a text file");
		error_wrap(err, "%s", path);
		error_hint(err, "save it as UTF-8");
		return NULL;
	}
	return strbuf_detach(&text);
}

char *ini_load(const char *path, struct error *err)
{
	auto_strbuf bytes = { 0 };
	if (fs_read(path, INI_LIMIT, &bytes, err))
		return ini_decode(path, strbuf_text(&bytes), bytes.length, err);
	error_hint(err, "make it a short, readable text file, or remove it");
	return NULL;
}

/* inih finds the sections, the keys and where each value starts. It cannot be told to take long
 * lines, quotes, indentation or a value with no key, so it gets the start of each line, and the
 * rest of a value is read from the text. */
struct parser {
	const char *text;
	struct ini_entry entry;
	const char *line,
	        *content; /* inih's copy of the current line, and where that starts in the text */
	struct strlist seen; /* "section.key" */
	ini_visitor *visit;
	void *context;
	struct error *err;
	bool failed;
};

static const char *skip_blanks(const char *at)
{
	for (const char *rest;; at = rest) {
		rest = *at == ' ' || *at == '\t' ? at + 1 : str_after(at, NO_BREAK_SPACE);
		if (!rest && !(rest = str_after(at, BYTE_ORDER_MARK)))
			return at;
	}
}

static bool ends_content(const char *at)
{
	return !*at || strchr("#;\r\n", *at);
}

static bool find_value(struct parser *parser, const char *start)
{
	const char *end = start;
	if (*start == '"' || *start == '\'') {
		end = start + 1 + strcspn(start + 1, *start == '"' ? "\"\r\n" : "'\r\n");
		if (*end != *start++ || !ends_content(skip_blanks(end + 1)))
			return error_set(parser->err, "the quotes do not enclose the whole value");
	} else if (!ends_content(start)) {
		for (const char *next;
		     (next = skip_blanks(end)),
		     *next && !strchr("\r\n", *next) && !(next > end && ends_content(next));)
			end = next + 1;
	}
	parser->entry.value_start = (size_t)(start - parser->text);
	parser->entry.value_end = (size_t)(end - parser->text);
	return true;
}

static bool is_key(const char *name)
{
	return isalpha((unsigned char)*name) && strlen(name) <= NAME_LIMIT &&
	       str_only(name, "abcdefghijklmnopqrstuvwxyz0123456789_-.+");
}

/* Gives inih the line in lower case and with plain blanks, at the same offsets. The sign at the end
 * makes an entry of a line that is only a value. */
static bool copy_line(struct parser *parser, char *line, size_t size)
{
	const char *at = parser->content;
	size_t length = strcspn(at, "\r\n");
	if (str_after(at, "<<<<<<<") || str_after(at, "=======") || str_after(at, ">>>>>>>"))
		return error_set(parser->err, "it has an unresolved merge conflict");
	const char *close = *at == '[' ? memchr(at, ']', length) : NULL;
	if (*at == '[' &&
	    (!close || close - at > NAME_LIMIT || !ends_content(skip_blanks(close + 1))))
		return error_set(parser->err, "a section is written [name]");
	/* A recent inih takes a line that fills its buffer for one that goes on, and drops the
	 * next. */
	length = length < size - 3 ? length : size - 3;
	for (size_t i = 0; i < length;) {
		size_t blanks = (size_t)(skip_blanks(at + i) - (at + i));
		for (; blanks && i < length; blanks--)
			line[i++] = ' ';
		if (i < length) {
			/* Comments are left to find_value(), which knows about quotes; a form feed
			 * is no indentation. */
			bool hidden = (i && at[i] == ';') || isspace((unsigned char)at[i]);
			line[i] = (char)(hidden ? '?' : tolower((unsigned char)at[i]));
			i++;
		}
	}
	snprintf(line + length, 2, "%s", ends_content(at) ? "" : "=");
	parser->line = line;
	return true;
}

static char *next_line(char *line, int size, void *stream)
{
	struct parser *parser = stream;
	const char *start = parser->text + parser->entry.line_end;
	if (parser->failed || !*start)
		return NULL;
	const char *end = start + strcspn(start, "\r\n");
	end += str_after(end, "\r\n") ? 2 : *end ? 1 : 0;
	parser->entry.line++;
	parser->entry.line_start = parser->entry.line_end;
	parser->entry.line_end = (size_t)(end - parser->text);
	parser->content = skip_blanks(start);
	parser->failed = !copy_line(parser, line, (size_t)size);
	return parser->failed ? NULL : line;
}

static bool visit_entry(struct parser *parser, const char *section, const char *name,
                        const char *value)
{
	struct ini_entry *entry = &parser->entry;
	const char *sign = skip_blanks(parser->content + (name - parser->line) + strlen(name));
	bool bare = !is_key(name) || !value || (*sign != '=' && *sign != ':');
	if (*section && !is_key(section))
		return error_set(parser->err, "a section is written [name]");
	if (!find_value(parser, bare ? parser->content : skip_blanks(sign + 1)))
		return false;
	auto_free char *whole =
	        xstrndup(parser->text + entry->value_start, entry->value_end - entry->value_start);
	auto_free char *full = xasprintf("%s.%s", section, name);
	if (!bare && strlist_has(&parser->seen, full))
		return error_set(parser->err, "'%s' is set twice", name);
	if (!bare)
		strlist_add(&parser->seen, full);
	entry->section = section;
	entry->key = bare ? NULL : name;
	entry->value = whole;
	return parser->visit(entry, parser->context, parser->err);
}

static int take_entry(void *user, const char *section, const char *name, const char *value)
{
	struct parser *parser = user;
	auto_free char *trimmed = xstrdup(section);
	parser->failed = !visit_entry(parser, str_trim(trimmed), name, value);
	return 1;
}

bool ini_visit(const char *path, const char *text, ini_visitor *visit, void *context,
               struct error *err)
{
	struct parser parser = { .text = text, .visit = visit, .context = context, .err = err };
	int bad_line = ini_parse_stream(next_line, &parser, take_entry, &parser);
	strlist_release(&parser.seen);
	if (!parser.failed && !bad_line)
		return true;
	if (!parser.failed)
		error_set(err, "expected 'key = value'");
	if (!err->hint)
		error_hint(err, "correct that line; 'man 5 cudaenv' describes the file");
	error_wrap(err, "%s:%d", path, parser.failed ? parser.entry.line : bad_line);
	return error_as(err, ERROR_FAILED);
}

bool ini_has_comment(const char *text)
{
	auto_strlist lines = { 0 };
	strlist_words(&lines,
	              str_after(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text,
	              "\r\n");
	strlist_each (line, &lines) {
		char first = line[strspn(line, " \t")];
		if (first == '#' || first == ';')
			return true;
	}
	return false;
}

bool ini_boolean(const char *value, bool *result, struct error *err)
{
	auto_free char *word = str_lower(xstrdup(value));
	*result = str_has_word("true yes on 1", word);
	return *result || str_has_word("false no off 0", word) ||
	       error_set(err, "'%.60s' is neither true nor false", value);
}

void ini_warn_unknown(const char *path, const struct ini_entry *entry, const struct strlist *known)
{
	const char *closest = str_closest(entry->key, known);
	report(REPORT_WARNING, "%s:%d: unknown key '%s'%s%s%s", path, entry->line, entry->key,
	       closest ? "; did you mean '" : "", str_or(closest, ""), closest ? "'?" : "");
}
