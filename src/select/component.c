#include "select/component.h"

#include "select/catalog.h"

struct component *components_add(struct components *list, const struct component *component)
{
	struct component copy = *component;
	copy.name = xstrdup(copy.name);
	copy.version = xstrdup(copy.version);
	copy.sha256 = xstrdup(copy.sha256);
	copy.part = xstrdup(copy.part);
	copy.location = xstrdup(copy.location);
	copy.license = xstrdup(copy.license);
	struct component *added = array_push(list);
	*added = copy;
	return added;
}

void components_append(struct components *list, const struct components *other)
{
	array_each (component, other)
		components_add(list, component);
}

struct component *components_find(const struct components *list, const char *name)
{
	array_each (component, list)
		if (str_eq(component->name, name))
			return component;
	return NULL;
}

void components_release(struct components *list)
{
	array_each (component, list) {
		free(component->name);
		free(component->version);
		free(component->sha256);
		free(component->part);

		free(component->location);
		free(component->license);
	}
	free(list->items);
	*list = (struct components){ 0 };
}

bool component_is_library(const struct component *component)
{
	return is_library(component->part);
}

bool component_is_local(const struct component *component)
{
	return *component->location == '/';
}

bool components_include(const struct components *list, const struct component *wanted)
{
	const struct component *found = components_find(list, wanted->name);
	return found && str_eq(found->version, wanted->version) &&
	       (!found->sha256 || !wanted->sha256 || str_eq(found->sha256, wanted->sha256));
}

void components_of_part(struct components *list, const struct components *from, const char *part)
{
	array_each (component, from)
		if (str_eq(component->part, part))
			components_add(list, component);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct component *)a)->name, ((const struct component *)b)->name);
}

void components_sort(struct components *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_names);
}
