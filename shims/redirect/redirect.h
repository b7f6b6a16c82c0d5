/* The library that 'redirect' and 'run_path' preload into a build. docs/redirect.md says what it
 * reaches.
 *
 * It runs inside other people's programs, also between vfork() and exec(). So it allocates nothing,
 * takes no lock, and needs only the C library. */
#pragma once

/* It defines the functions that these would rename or inline. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "activate/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* The function of that name which we stand in front of. */
#define NEXT(name)                                                                                 \
	({                                                                                         \
		static void *found;                                                                \
		if (!__atomic_load_n(&found, __ATOMIC_RELAXED))                                    \
			__atomic_store_n(&found, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED);       \
		(__typeof__(&(name)))__atomic_load_n(&found, __ATOMIC_RELAXED);                    \
	})

/* A program may look for a function that its own C library is too old to have. */
#define CALL_NEXT(name, ...) (NEXT(name) ? NEXT(name)(__VA_ARGS__) : (errno = ENOSYS, -1))

struct path {
	char text[PATH_MAX];
};

/* A variable's value in that environment, or NULL. */
const char *value_in(char *const *env, const char *name);

/* The value of REDIRECT_VARIABLE that applies to a program which gets that environment, or for NULL
 * to this one. NULL if nothing is redirected. */
const char *rule_for(char *const *env);

/* How much of the text is a fixed path that the rule redirects; 0 if it starts with none. */
size_t fixed_length(const char *rule, const char *text);

/* The path in the toolkit, in `space`; or `path` itself if that is not redirected. */
const char *redirected_by(const char *rule, const char *path, struct path *space);
const char *redirected(const char *path, struct path *space);

/* Notes a directory of the toolkit that was opened by a fixed path, so that nothing is changed
 * through it. False if no more can be noted. */
bool guard_add(int fd);
bool is_guarded(int fd);
