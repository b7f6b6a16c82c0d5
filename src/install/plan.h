/* plan.h - from what someone asks for, through the sources and the store, to published toolkits. */
#pragma once

#include "source/source.h"

/* All borrowed. */
struct order {
	const struct request *request;
	const char *source;          /* the only one to use for the toolkit; may be NULL */
	const char *runfile;         /* may be NULL */
	const struct lockfile *lock; /* one that agrees with the request; may be NULL */
	bool any_match;              /* an installed match serves, even if a newer one exists */
};

struct plan {
	struct recipe recipe; /* the whole result, libraries included */
	bool compose_toolkit; /* the toolkit itself is new, or gains something */
	bool compose_add_ons; /* so is its tree with these libraries */
	struct toolkit ready; /* what answers the order, when there is nothing to do */
};
#define auto_plan CLEANUP(plan_release) struct plan

/* Asks the sources only for what is not installed. Changes nothing. */
bool plan_make(struct plan *plan, const struct settings *settings, const struct order *order,
               struct error *err);
bool plan_apply(struct plan *plan, struct store *store, struct error *err);
void plan_release(struct plan *plan);

/* Asks the sources for everything, whatever is installed: for locks and mirrors. `source` is the
 * only one to use for the toolkit, or NULL. */
bool plan_resolve(struct source_query *query, const char *source, const struct request *request,
                  struct recipe *recipe, struct error *err);

/* Stores components of any source, after checking the free space. */
bool plan_fetch(struct store *store, struct components *components, bool again, struct error *err);
/* Composes a recipe that was read from a record, finding a view's links again. */
bool plan_recompose(struct store *store, struct recipe *recipe, bool restore, struct error *err);
/* Installs a major version of gcc under the root, unless it is there. */
bool plan_gcc(struct store *store, int major, struct error *err);
