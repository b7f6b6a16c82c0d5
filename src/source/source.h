/* source.h - where toolkits come from. A source turns a request into a list of components, and
 * changes nothing; plan.h takes it from there. */
#pragma once

#include "select/lockfile.h"
#include "store/compose.h"

#include <jansson.h>

struct source_query {
	const struct settings *settings; /* borrowed */
	const char *platform;            /* borrowed */
	const struct lockfile *lock;     /* borrowed; may be NULL */
	struct strlist manifests;        /* the locations of those that answered */
	json_t *conda_packages;          /* conda.c's memory of its search */
};
#define auto_source_query CLEANUP(source_query_release) struct source_query
void source_query_release(struct source_query *query);

/* An error of the kind ERROR_UNREACHABLE or ERROR_ABSENT lets the next source be tried. */
struct source {
	const char *name;
	/* Adds the releases that it has. */
	bool (*releases)(struct source_query *query, struct strlist *releases, struct error *err);
	/* Sets the recipe's release and components, for the newest release that matches. */
	bool (*toolkit)(struct source_query *query, const struct request *request,
	                struct recipe *recipe, struct error *err);
	/* Adds the newest matching build of a library for that toolkit. */
	bool (*library)(struct source_query *query, const struct wanted_library *wanted,
	                struct version toolkit, struct components *components, struct error *err);
};

extern const struct source nvidia_source, conda_source;

/* These try the named sources in order, and say so when they pass one over. */
bool sources_releases(struct source_query *query, const struct strlist *sources,
                      struct strlist *releases, const char **answered, struct error *err);
/* Fills the whole recipe but for its libraries. */
bool sources_toolkit(struct source_query *query, const struct strlist *sources,
                     const struct request *request, struct recipe *recipe, struct error *err);
bool sources_library(struct source_query *query, const struct strlist *sources,
                     const struct wanted_library *wanted, struct version toolkit,
                     struct components *components, struct error *err);

/* For sources: the error for a version that is not among those on offer. */
bool source_lacks(const char *place, const char *what, const struct spec *spec,
                  const struct strlist *offered, struct error *err);
