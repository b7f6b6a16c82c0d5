/* environ.h - a set of environment variables, as a strlist of "NAME=value". */
#pragma once

#include "base/text.h"

/* Adds the variables of this process. */
void env_load(struct strlist *env);
void env_copy(struct strlist *env, const struct strlist *from);

/* NULL if unset. Borrowed: valid until that variable changes. */
const char *env_get(const struct strlist *env, const char *name);
/* NULL unsets. */
void env_set(struct strlist *env, const char *name, const char *value);

/* Adds the name of each variable that is not the same in both. */
void env_differences(const struct strlist *a, const struct strlist *b, struct strlist *names);
