#include "store/component.h"

#include <inttypes.h>

struct component *components_add(struct components *list, const struct component *component)
{
	struct component copy = {
		xstrdup(component->name),    xstrdup(component->version),
		xstrdup(component->sha256),  xstrdup(component->part),
		xstrdup(component->source),  xstrdup(component->location),
		xstrdup(component->license), component->size,
	};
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
		free(component->source);
		free(component->location);
		free(component->license);
	}
	free(list->items);
	*list = (struct components){ 0 };
}

bool component_is_library(const struct component *component)
{
	return rows_find(asset_table("libraries"), component->part) != NULL;
}

void components_write(struct strbuf *text, const struct components *list)
{
	array_each (item, list) {
		auto_free char *size = xasprintf("%" PRIu64, item->size);
		row_write(text, "component", item->name, item->version, item->sha256, item->part,
		          item->source, item->location, item->license, size);
	}
}

void components_read(struct components *list, const struct rows *record)
{
	array_each (row, record) {
		if (row->count < 9 || !str_eq(row->items[0], "component") ||
		    !str_is_name(row->items[1]) || !str_is_sha256(row->items[3]))
			continue;
		char **field = row->items;
		struct component component = { field[1], field[2], field[3], field[4],
			                       field[5], field[6], field[7], 0 };
		str_to_u64(field[8], &component.size);
		components_add(list, &component);
	}
}
