/* The containers of text.h. */
#include "base/text.h"

void strbuf_add(struct strbuf *buf, const char *data, size_t length)
{
	if (buf->length + length >= buf->capacity) {
		buf->capacity = (buf->length + length) * 2 + 64;
		buf->data = xrealloc(buf->data, buf->capacity);
	}
	memcpy(buf->data + buf->length, data, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void strbuf_puts(struct strbuf *buf, const char *text)
{
	strbuf_add(buf, text, strlen(text));
}

void strbuf_putc(struct strbuf *buf, char c)
{
	strbuf_add(buf, &c, 1);
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	strbuf_puts(buf, text);
}

const char *strbuf_text(const struct strbuf *buf)
{
	return buf->data ? buf->data : "";
}

char *strbuf_detach(struct strbuf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");
	*buf = (struct strbuf){ 0 };
	return text;
}

void strbuf_release(struct strbuf *buf)
{
	free(buf->data);
	*buf = (struct strbuf){ 0 };
}

void strlist_take(struct strlist *list, char *text)
{
	*array_push(list) = text;
}

void strlist_add(struct strlist *list, const char *text)
{
	strlist_take(list, xstrdup(text));
}

void strlist_addf(struct strlist *list, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	strlist_take(list, xvasprintf(format, args));
	va_end(args);
}

void strlist_add_once(struct strlist *list, const char *text)
{
	if (!strlist_has(list, text))
		strlist_add(list, text);
}

void strlist_merge(struct strlist *list, const struct strlist *other)
{
	strlist_each (item, other)
		strlist_add_once(list, item);
}

void strlist_insert(struct strlist *list, size_t index, const char *text)
{
	strlist_take(list, NULL);
	memmove(list->items + index + 1, list->items + index,
	        (list->count - 1 - index) * sizeof(char *));
	list->items[index] = xstrdup(text);
}

void strlist_remove(struct strlist *list, size_t index)
{
	free(list->items[index]);
	memmove(list->items + index, list->items + index + 1,
	        (list->count - index) * sizeof(char *));
	list->count--;
}

long strlist_find(const struct strlist *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (str_eq(list->items[i], text))
			return (long)i;
	return -1;
}

bool strlist_has(const struct strlist *list, const char *text)
{
	return strlist_find(list, text) >= 0;
}

static int compare_items(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(char *), compare_items);
}

void strlist_split(struct strlist *list, const char *text, char separator)
{
	if (str_empty(text))
		return;
	for (;;) {
		const char *end = strchrnul(text, separator);
		strlist_take(list, xstrndup(text, (size_t)(end - text)));
		if (!*end)
			return;
		text = end + 1;
	}
}

void strlist_words(struct strlist *list, const char *text, const char *separators)
{
	while (text && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);
		strlist_take(list, xstrndup(text, length));
		text += length;
	}
}

char *strlist_join(const struct strlist *list, const char *separator)
{
	struct strbuf buf = { 0 };
	for (size_t i = 0; i < list->count; i++) {
		strbuf_puts(&buf, i ? separator : "");
		strbuf_puts(&buf, list->items[i]);
	}
	return strbuf_detach(&buf);
}

void strlist_release(struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strlist){ 0 };
}

char *strlist_in_prose(const struct strlist *list)
{
	struct strbuf text = { 0 };
	for (size_t i = 0; i < list->count; i++) {
		if (i)
			strbuf_puts(&text, i + 1 < list->count ? ", " : " and ");
		strbuf_puts(&text, list->items[i]);
	}
	return strbuf_detach(&text);
}
