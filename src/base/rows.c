#include "base/rows.h"

#include "base/fs.h"

enum {
	ROWS_LIMIT = 256 << 20
};

static char *unescape(const char *text, size_t length)
{
	char *field = xstrndup(text, length);
	char *out = strchr(field, '\\');
	if (!out)
		return field;
	for (const char *in = out; *in; in++) {
		if (*in == '\\' && in[1]) {
			in++;
			*out++ = (char)(*in == 't' ? '\t' : *in == 'n' ? '\n' : *in);
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return field;
}

void rows_parse(struct rows *rows, const char *text)
{
	while (*(text += strspn(text, "\n"))) {
		if (*text == '#') {
			text += strcspn(text, "\n");
			continue;
		}
		struct strlist *row = array_push(rows);
		for (;; text++) {
			size_t length = strcspn(text, "\t\n");
			strlist_take(row, unescape(text, length));
			text += length;
			if (*text != '\t')
				break;
		}
	}
}

bool rows_read(struct rows *rows, const char *path, struct error *err)
{
	auto_strbuf content = { 0 };
	if (!fs_read(path, ROWS_LIMIT, &content, err))
		return false;
	rows_parse(rows, strbuf_text(&content));
	return true;
}

bool rows_try_read(struct rows *rows, const char *path)
{
	/* To these callers, a file that cannot be read is the same as no file. */
	auto_error ignored = { 0 };
	return rows_read(rows, path, &ignored);
}

void rows_release(struct rows *rows)
{
	array_each (row, rows)
		strlist_release(row);
	free(rows->items);
	*rows = (struct rows){ 0 };
}

const char *row_field(const struct strlist *row, size_t index)
{
	return index < row->count ? row->items[index] : "";
}

const struct strlist *rows_find(const struct rows *rows, const char *key)
{
	array_each (row, rows)
		if (str_eq(row->items[0], key))
			return row;
	return NULL;
}

const char *rows_get(const struct rows *rows, const char *key)
{
	const struct strlist *row = rows_find(rows, key);
	return row ? row_field(row, 1) : NULL;
}

void row_write_fields(struct strbuf *buf, const char *const *fields, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (const char *at = str_or(fields[i], ""); *at; at++) {
			size_t plain = strcspn(at, "\\\t\n");
			strbuf_add(buf, at, plain);
			at += plain;
			if (!*at)
				break;
			strbuf_puts(buf, *at == '\t' ? "\\t" : *at == '\n' ? "\\n" : "\\\\");
		}
		strbuf_putc(buf, i + 1 < count ? '\t' : '\n');
	}
}

static size_t asset_index(const char *name)
{
	for (size_t i = 0; assets[i].name; i++)
		if (str_eq(assets[i].name, name))
			return i;
	abort();
}

const char *asset_text(const char *name)
{
	return (const char *)assets[asset_index(name)].text;
}

const struct rows *asset_table(const char *name)
{
	static struct rows *parsed;
	if (!parsed) {
		size_t count = 0;
		while (assets[count].name)
			count++;
		parsed = xcalloc(count, sizeof(*parsed));
	}
	auto_free char *file = xasprintf("tables/%s.tsv", name);
	size_t index = asset_index(file);
	if (!parsed[index].count)
		rows_parse(&parsed[index], (const char *)assets[index].text);
	return &parsed[index];
}
