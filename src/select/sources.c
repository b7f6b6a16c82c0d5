#include "select/sources.h"

#include "base/text.h"

static const struct {
	const char *name;
	enum source_id route;
} sources[] = {
	[SOURCE_NONE] = { "unknown", SOURCE_NONE },
	[SOURCE_NVIDIA] = { "nvidia", SOURCE_NVIDIA },
	[SOURCE_CONDA] = { "conda", SOURCE_CONDA },
	[SOURCE_RUNFILE] = { "runfile", SOURCE_NVIDIA },
	[SOURCE_NCCL] = { "nccl", SOURCE_NVIDIA },
	[SOURCE_GCC] = { "gcc", SOURCE_CONDA },
	[SOURCE_MIRRORED_GCC] = { "mirrored-gcc", SOURCE_NVIDIA },
	[SOURCE_DISTRIBUTION] = { "distribution", SOURCE_NONE },
	[SOURCE_FILE] = { "file", SOURCE_NONE },
	[SOURCE_ADOPTED] = { "adopted", SOURCE_NONE },
	[SOURCE_SYSTEM] = { "system", SOURCE_NONE },
};

const char *source_name(enum source_id source)
{
	return sources[source].name;
}

enum source_id source_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (str_eq(sources[i].name, name))
			return (enum source_id)i;
	return SOURCE_NONE;
}

enum source_id source_listed(const char *name)
{
	enum source_id source = source_named(name);
	return source_route(source) == source ? source : SOURCE_NONE;
}

enum source_id source_route(enum source_id source)
{
	return sources[source].route;
}

bool source_list_has(const struct source_list *list, enum source_id source)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == source)
			return true;
	return false;
}

void source_list_add(struct source_list *list, enum source_id source)
{
	if (source && !source_list_has(list, source) && list->count < ARRAY_SIZE(list->items))
		list->items[list->count++] = source;
}
