#include "base/mem.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory)
{
	if (!memory) {
		fputs("cudaenv: error: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size)
{
	return checked(realloc(memory, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return text ? checked(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text = NULL;
	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void str_replace(char **slot, char *value)
{
	free(*slot);
	*slot = value;
}

char *str_steal(char **slot)
{
	char *text = *slot;
	*slot = NULL;
	return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
	/* The capacity follows from the count: it doubles at each power of two. */
	if (!items || (count & (count - 1)) == 0)
		items = xrealloc(items, (count * 2 + 2) * size);
	memset((char *)items + count * size, 0, 2 * size);
	return items;
}

void cleanup_free(void *variable)
{
	free(*(void **)variable);
}

void cleanup_close(const int *fd)
{
	int saved = errno;
	if (*fd >= 0)
		close(*fd);
	errno = saved;
}
