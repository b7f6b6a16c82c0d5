#include "base/environ.h"

#include <unistd.h>

void env_load(struct strlist *env)
{
	for (char **entry = environ; entry && *entry; entry++)
		strlist_add(env, *entry);
}

void env_copy(struct strlist *env, const struct strlist *from)
{
	strlist_each (entry, from)
		strlist_add(env, entry);
}

static long find(const struct strlist *env, const char *name)
{
	size_t length = strlen(name);
	for (size_t i = 0; i < env->count; i++) {
		const char *entry = env->items[i];
		if (*entry == *name && strncmp(entry, name, length) == 0 && entry[length] == '=')
			return (long)i;
	}
	return -1;
}

const char *env_get(const struct strlist *env, const char *name)
{
	long index = find(env, name);
	return index < 0 ? NULL : env->items[index] + strlen(name) + 1;
}

void env_set(struct strlist *env, const char *name, const char *value)
{
	/* Made first, since value may point into the entry that it replaces. */
	char *entry = value ? xasprintf("%s=%s", name, value) : NULL;
	for (long index; (index = find(env, name)) >= 0;)
		strlist_remove(env, (size_t)index);
	if (entry)
		strlist_take(env, entry);
}

static void add_unmatched(const struct strlist *a, const struct strlist *b, struct strlist *names)
{
	strlist_each (entry, a) {
		if (strlist_has(b, entry))
			continue;
		auto_free char *name = xstrndup(entry, strcspn(entry, "="));
		strlist_add_once(names, name);
	}
}

void env_differences(const struct strlist *a, const struct strlist *b, struct strlist *names)
{
	add_unmatched(a, b, names);
	add_unmatched(b, a, names);
}
