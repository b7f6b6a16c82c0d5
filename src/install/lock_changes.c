/* lock_changes() of locking.h. */
#include "install/locking.h"

static void compare(const char *name, const char *old, const char *new, struct strlist *lines)
{
	if (old && new && !str_eq(old, new))
		strlist_addf(lines, "%s: %s -> %s", name, old, new);
	else if (!old != !new)
		strlist_addf(lines, "%s %s %s", new ? "added" : "removed", name, new ? new : old);
}

static void compare_components(const struct components *old, const struct components *new,
                               struct strlist *lines)
{
	array_each (component, new) {
		const struct component *before = components_find(old, component->name);
		compare(component->name, before ? before->version : NULL, component->version,
		        lines);
		if (before && str_eq(before->version, component->version) &&
		    !str_eq(before->sha256, component->sha256))
			strlist_addf(lines, "%s %s has another digest", component->name,
			             component->version);
	}
	array_each (component, old)
		if (!components_find(new, component->name))
			compare(component->name, component->version, NULL, lines);
}

void lock_changes(const struct lockfile *old, const struct lockfile *new, const char *platform,
                  struct strlist *lines)
{
	const struct locked_platform *before = lockfile_platform(old, platform);
	const struct locked_platform *after = lockfile_platform(new, platform);
	size_t count = lines->count;
	compare("CUDA", old->exact.version.text, new->exact.version.text, lines);
	compare("source", source_name(old->source), source_name(new->source), lines);
	/* With another release or source, every component changes. */
	if (lines->count == count)
		compare_components(&before->toolkit, &after->toolkit, lines);
	compare_components(&before->libraries, &after->libraries, lines);
	compare_components(&before->compiler, &after->compiler, lines);
}
