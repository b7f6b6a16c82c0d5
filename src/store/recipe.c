#include "store/recipe.h"

void recipe_read(struct recipe *recipe, const struct toolkit *toolkit)
{
	recipe_release(recipe);
	recipe->identity = toolkit->identity;
	record_copy(&recipe->record, &toolkit->record);
	if (toolkit->composed)
		return;
	/* What is used in place gets a view when something is added to it. */
	recipe->record.source = SOURCE_ADOPTED;
	str_replace(&recipe->record.origin, xstrdup(toolkit->path));
	str_replace(&recipe->record.path, NULL);
}

void recipe_set_release(struct recipe *recipe, const char *release)
{
	recipe->identity = identity_of(release);
	recipe->record.version = version_of(release);
}

void recipe_set_libraries(struct recipe *recipe, const struct components *components)
{
	struct components all = { 0 };
	array_each (component, &recipe->record.components)
		if (!component_is_library(component))
			components_add(&all, component);
	array_each (row, libraries_table())
		if (components)
			components_of_part(&all, components, row->name);
	components_release(&recipe->record.components);
	recipe->record.components = all;
	identity_drop_libraries(&recipe->identity);
}

struct identity recipe_identity(const struct recipe *recipe)
{
	struct identity identity = recipe->identity;
	identity.count = 0;
	array_each (row, libraries_table()) {
		auto_components its = { 0 };
		components_of_part(&its, &recipe->record.components, row->name);
		if (its.count)
			identity_add_library(&identity, row->name,
			                     version_of(its.items[0].version));
	}
	return identity;
}

char *recipe_name(const struct recipe *recipe)
{
	struct identity identity = recipe_identity(recipe);
	return identity_name(&identity);
}

void recipe_release(struct recipe *recipe)
{
	record_release(&recipe->record);
	array_each (link, recipe) {
		free(link->path);
		free(link->source);
	}
	free(recipe->items);
	*recipe = (struct recipe){ 0 };
}
