#include "select/ini.h"

#include "base/fs.h"
#include "base/report.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>

enum {
	INI_LIMIT = 64 << 10,
	NAME_LIMIT = 48, /* inih cuts longer section names in silence */
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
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
		error_set(err, "%s: it is not a text file", path);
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

/* inih splits lines at 199 bytes, treats indentation as continuation, keeps quotes and knows no
 * line numbers. So it gets each line's structure only, and the value is kept here. */
struct parser {
	const char *text;
	struct ini_entry entry;
	bool bare;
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

static size_t name_length(const char *at)
{
	size_t length = 0;
	while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_-.+", at[length])))
		length++;
	return isalpha((unsigned char)*at) && length <= NAME_LIMIT ? length : 0;
}

static bool outline(struct parser *parser, const char *at, char *line, size_t size)
{
	*line = '\0';
	if (ends_content(at))
		return true;
	if (str_after(at, "<<<<<<<") || str_after(at, "=======") || str_after(at, ">>>>>>>"))
		return error_set(parser->err, "it has an unresolved merge conflict");

	bool section = *at == '[';
	const char *name = section ? skip_blanks(at + 1) : at;
	size_t length = name_length(name);
	const char *after = skip_blanks(name + length);
	if (section) {
		if (!length || *after != ']' || !ends_content(skip_blanks(after + 1)))
			return error_set(parser->err, "a section is written [name]");
		snprintf(line, size, "[%.*s]", (int)length, name);
	} else {
		parser->bare = !length || (*after != '=' && *after != ':');
		if (!find_value(parser, parser->bare ? at : skip_blanks(after + 1)))
			return false;
		snprintf(line, size, "%.*s=", parser->bare ? 1 : (int)length,
		         parser->bare ? "v" : name);
	}
	str_lower(line);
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
	parser->failed = !outline(parser, skip_blanks(start), line, (size_t)size);
	return parser->failed ? NULL : line;
}

static int take_entry(void *user, const char *section, const char *name, const char *unused)
{
	(void)unused;
	struct parser *parser = user;
	struct ini_entry *entry = &parser->entry;
	auto_free char *value =
	        xstrndup(parser->text + entry->value_start, entry->value_end - entry->value_start);
	auto_free char *full = xasprintf("%s.%s", section, name);
	entry->section = section;
	entry->key = parser->bare ? NULL : name;
	entry->value = value;
	if (!parser->bare && strlist_has(&parser->seen, full))
		parser->failed = !error_set(parser->err, "'%s' is set twice", name);
	else
		parser->failed = !parser->visit(entry, parser->context, parser->err);
	strlist_add(&parser->seen, full);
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
