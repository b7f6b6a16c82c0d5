/* mem.h - allocation that cannot fail, scope cleanup and growing arrays. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define auto_free CLEANUP(cleanup_free)
#define auto_close CLEANUP(cleanup_close)

/* Takes a descriptor out of an auto_close variable. */
static inline int fd_steal(int *fd)
{
	int taken = *fd;
	*fd = -1;
	return taken;
}

/* An array is any struct with the members `items` and `count`; all zero is empty. */
#define array_push(array)                                                                          \
	((array)->items = array_grow((array)->items, (array)->count, sizeof(*(array)->items)),     \
	 &(array)->items[(array)->count++])
#define array_each(item, array)                                                                    \
	for (__typeof__(*(array)->items) *item = (array)->items;                                   \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

/* These abort when memory runs out. The caller frees the result. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* Gives NULL for NULL. */
char *xstrdup(const char *text);

/* Frees *slot and stores value, which it takes over. */
void str_replace(char **slot, char *value);

/* Takes the string out of a variable, so that its cleanup frees nothing. */
char *str_steal(char **slot);

/* Makes room for items[count] and a zeroed item after it. For array_push(). */
void *array_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

void cleanup_free(void *variable);
void cleanup_close(const int *fd);
