/* table.h - every source, and the only way to them: nothing is contacted that the settings bar. */
#pragma once

#include "source/source.h"

/* That source alone or, for SOURCE_NONE, those of the settings. */
struct source_list sources_chosen(const struct settings *settings, enum source_id only);
/* The error says which setting bars it, and how to change that. */
bool sources_check_allowed(const struct settings *settings, enum source_id source,
                           struct error *err);

/* These try the sources in order, and say so when they pass one over. */
bool sources_releases(struct source_query *query, struct source_list sources,
                      struct strlist *releases, enum source_id *answered, struct error *err);
/* Fills the whole recipe but for its libraries. */
bool sources_toolkit(struct source_query *query, struct source_list sources,
                     const struct request *request, struct recipe *recipe, struct error *err);
/* A library that the user gave as a file comes from that. */
bool sources_library(struct source_query *query, struct source_list sources,
                     const struct wanted_library *wanted, struct version toolkit,
                     struct components *components, struct error *err);

/* The packages of a gcc that a lock can name. */
bool sources_lockable_compiler(struct source_query *query, int major, struct components *components,
                               struct error *err);
/* The newest of these versions of gcc in the first source that has any; *major says which. */
bool sources_compiler(struct source_query *query, const struct strlist *majors, int *major,
                      struct components *components, struct error *err);
bool sources_offer_compilers(const struct settings *settings);
/* Where a component comes from, for messages. */
char *sources_place_name(const struct settings *settings, const struct component *component);

/* Stores the components that are not stored yet, or with `again` all of them, after checking the
 * free space. A missing digest is filled in. */
bool sources_fetch(struct store *store, struct components *components, bool again,
                   struct error *err);
/* As compose(), finding a view's links again if need be. */
bool sources_compose(struct store *store, struct recipe *recipe, bool restore, struct error *err);
