/* Carrying a plan out: the functions of plan.h that change the root. */
#include "install/plan.h"

#include "base/path.h"
#include "source/adopted.h"
#include "source/conda.h"
#include "source/nccl.h"
#include "store/fetch.h"
#include "store/gcc.h"

bool plan_fetch(struct store *store, struct components *components, bool again, struct error *err)
{
	return store_check_space(store->settings, components, err) &&
	       fetch_into_store(store, components, again, err) &&
	       nccl_remember(store->settings, components, err) &&
	       conda_fetch(store, components, again, err);
}

bool plan_recompose(struct store *store, struct recipe *recipe, bool restore, struct error *err)
{
	return (!recipe->origin || recipe->count || adopted_view(recipe, err)) &&
	       compose(store, recipe, restore, err);
}

/* Composes the plan's toolkit with these libraries in place of its own. */
static bool compose_with(struct store *store, struct recipe *recipe,
                         const struct components *libraries, struct error *err)
{
	recipe_drop_libraries(recipe);
	array_each (component, libraries)
		if (component_is_library(component))
			components_add(&recipe->components, component);
	return plan_recompose(store, recipe, false, err);
}

/* What a toolkit gains, its trees with add-ons gain too. */
static bool update_add_on_trees(struct store *store, struct recipe *recipe, const char *except,
                                struct error *err)
{
	auto_toolkits toolkits = { 0 };
	toolkits_of_root(&toolkits, store->settings->root);
	array_each (toolkit, &toolkits) {
		const char *rest = str_after(toolkit->name, recipe->release);
		auto_components its = { 0 };
		components_read(&its, &toolkit->record);
		if (rest && *rest == '+' && !str_eq(toolkit->name, except) &&
		    !compose_with(store, recipe, &its, err))
			return false;
	}
	return true;
}

bool plan_apply(struct plan *plan, struct store *store, struct error *err)
{
	struct recipe *recipe = &plan->recipe;
	if (!plan_fetch(store, &recipe->components, false, err))
		return false;
	auto_components all = { 0 };
	auto_free char *name = recipe_name(recipe);
	components_append(&all, &recipe->components);

	/* The toolkit itself comes last: until it has changed, a repeated command does all again.
	 */
	bool done = !plan->compose_add_ons || plan_recompose(store, recipe, false, err);
	if (done && plan->compose_toolkit)
		done = update_add_on_trees(store, recipe, name, err) &&
		       compose_with(store, recipe, &(struct components){ 0 }, err);
	components_release(&recipe->components);
	components_append(&recipe->components, &all);
	if (done && !toolkit_open(&plan->ready, store->settings->root, name))
		return error_set(err, "cannot read the record of CUDA %s", name);
	return done;
}

bool plan_gcc(struct store *store, int major, struct error *err)
{
	auto_free char *home = gcc_home(store->settings->root, major);
	auto_components components = { 0 };
	return path_has(home, "bin/g++") || (conda_gcc(store->settings, major, &components, err) &&
	                                     plan_fetch(store, &components, false, err) &&
	                                     gcc_compose(store, major, &components, err));
}
