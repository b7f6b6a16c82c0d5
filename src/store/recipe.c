/* The recipe of compose.h, and its form as a record. */
#include "store/compose.h"

void recipe_read(struct recipe *recipe, const struct toolkit *toolkit)
{
	const struct rows *record = &toolkit->record;
	recipe_release(recipe);
	recipe->release = xstrndup(toolkit->name, strcspn(toolkit->name, "+"));
	recipe->version = toolkit->version;
	recipe->source = xstrdup(toolkit->root ? toolkit->source : "adopted");
	recipe->platform = xstrdup(rows_get(record, "platform"));
	recipe->profile = profile_of(rows_get(record, "profile"));
	recipe->origin = xstrdup(toolkit->composed ? rows_get(record, "origin") : toolkit->path);
	strlist_words(&recipe->parts, rows_get(record, "parts"), " ");
	components_read(&recipe->components, record);
}

char *recipe_name(const struct recipe *recipe)
{
	struct strbuf name = { 0 };
	const struct rows *libraries = asset_table("libraries");
	strbuf_puts(&name, recipe->release);
	array_each (row, libraries) {
		array_each (component, &recipe->components) {
			if (!str_eq(component->part, row->items[0]))
				continue;
			auto_free char *version = version_text(version_of(component->version), 3);
			strbuf_printf(&name, "+%s%s", component->part, version);
			break;
		}
	}
	return strbuf_detach(&name);
}

void recipe_drop_libraries(struct recipe *recipe)
{
	struct components kept = { 0 };
	array_each (component, &recipe->components)
		if (!component_is_library(component))
			components_add(&kept, component);
	components_release(&recipe->components);
	recipe->components = kept;
}

char *recipe_record(const struct recipe *recipe)
{
	struct strbuf text = { 0 };
	auto_free char *version = version_text(recipe->version, VERSION_PARTS);
	auto_free char *parts = strlist_join(&recipe->parts, " ");
	row_write(&text, "version", version);
	row_write(&text, "source", recipe->source);
	row_write(&text, "platform", recipe->platform);
	if (recipe->origin) {
		row_write(&text, "origin", recipe->origin);
	} else {
		row_write(&text, "profile", profile_name(recipe->profile));
		row_write(&text, "parts", parts);
	}
	components_write(&text, &recipe->components);
	return strbuf_detach(&text);
}

void recipe_release(struct recipe *recipe)
{
	free(recipe->release);
	free(recipe->source);
	free(recipe->platform);
	free(recipe->origin);
	strlist_release(&recipe->parts);
	components_release(&recipe->components);
	array_each (link, recipe) {
		free(link->path);
		free(link->source);
	}
	free(recipe->items);
	*recipe = (struct recipe){ 0 };
}
