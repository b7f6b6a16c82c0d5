/* path.h - file names, and questions about them that cannot fail.
 * A function that returns `char *` gives the caller a string to free. */
#pragma once

#include "base/text.h"

char *path_join(const char *dir, const char *name);
/* "/" for a name directly under the root, "." for one without a slash. */
char *path_parent(const char *path);
/* Points into path. */
const char *path_base(const char *path);
/* What follows "dir/" in path, "" if they are equal, else NULL. By spelling alone. */
const char *path_within(const char *path, const char *dir);
/* Absolute, with links resolved as far as the path exists. */
char *path_resolve(const char *path);
/* Not absolute, and no part is empty, "." or "..". */
bool path_is_plain(const char *path);
/* What follows the "../" steps that path starts with. Their number goes to *steps, unless that is
 * NULL. */
const char *path_skip_parents(const char *path, size_t *steps);
/* NULL unless path is a symbolic link. */
char *path_read_link(const char *path);

/* Whether the name is taken, if only by a link that leads nowhere. */
bool path_is_taken(const char *path);
/* A directory, and no link to one. */
bool path_is_real_dir(const char *path);

/* These follow links. */
bool path_exists(const char *path);
bool path_is_dir(const char *path);
bool path_is_program(const char *path);
bool path_has(const char *dir, const char *name);
bool path_same(const char *a, const char *b);

/* Adds text that changes when the file is replaced or edited. */
void path_stamp(struct strbuf *buf, const char *path);

/* Adds the sorted names in dir, except "." and "..". False, with errno, if it cannot be read. */
bool path_list(const char *dir, struct strlist *names);
/* Adds the sorted matches of a shell pattern below dir, which is itself taken literally. */
void path_glob(const char *dir, const char *pattern, struct strlist *paths);
/* The first program of that name in a PATH-like list, or NULL. Relative entries are skipped. */
char *path_search(const char *list, const char *name);

/* The running program. */
char *path_self(void);
/* One of cudaenv's files in libexec, found relative to the running one. */
char *path_helper(const char *name);
