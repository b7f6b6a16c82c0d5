/* source.h - what a source of toolkits is. Each lists, fetches and places its own components;
 * source/table.h chooses among them. */
#pragma once

#include "store/compose.h"

#include <jansson.h>

/* The circumstances in which sources are asked. */
struct source_query {
	const struct settings *settings; /* borrowed */
	const char *platform;            /* borrowed */
	const struct lockfile *lock; /* builds to ask for, where there is a choice; may be NULL */
	bool only_what_loads;     /* a library that was built for a newer system counts as absent */
	struct strlist manifests; /* the locations of those that answered */
	bool with_basics;         /* a compiler needs a linker and the C library's headers too */
	const char *oldest_glibc; /* that those must suit; NULL for this machine's */
	json_t *conda_packages;   /* conda.c's memory of its search */
};
#define auto_source_query CLEANUP(source_query_release) struct source_query
void source_query_release(struct source_query *query);

/* A member is NULL where the source has no such thing. Listing changes nothing, and an error of the
 * kind ERROR_UNREACHABLE or ERROR_ABSENT lets the next source be tried. */
struct source {
	enum source_id id;
	/* For messages: where it looks, and what to do if it lists nothing. */
	char *(*place_name)(const struct settings *settings);
	const char *hint_if_empty;
	/* Whether this is for it, rather than for the source that it is reached through. */
	bool (*claims_release)(const struct source_query *query, const struct spec *spec);
	bool (*claims_library)(const char *library);

	/* Adds the releases that it has. */
	bool (*releases)(struct source_query *query, struct strlist *releases, struct error *err);
	/* Sets the recipe's release and components, for a release that it lists or claims. The
	 * error's kind is ERROR_ABSENT, and no release is set, if it has none such. */
	bool (*toolkit)(struct source_query *query, const struct request *request,
	                struct recipe *recipe, struct error *err);
	/* Adds the newest matching build of a library for that toolkit. */
	bool (*library)(struct source_query *query, const struct wanted_library *wanted,
	                struct version toolkit, struct components *components, struct error *err);
	/* Whether it is worth asking for a compiler that the user has not named. */
	bool (*offers_compilers)(const struct settings *settings);
	/* Adds the packages of a major version of gcc. */
	bool (*compiler)(struct source_query *query, int major, struct components *components,
	                 struct error *err);

	/* Stores components. A missing digest is filled in; one that differs is an error. Sources
	 * that have the same function are served by one call. */
	bool (*fetch)(struct store *store, struct components *components, struct error *err);
	bool (*after_fetch)(const struct settings *settings, const struct component *component,
	                    struct error *err);
	struct placement placement;
};

extern const struct source nvidia_source, runfile_source, nccl_source, conda_source, gcc_source,
        mirrored_gcc_source, distribution_source, file_source;

/* The error for a version that is not among those on offer. */
bool source_lacks(const char *place, const char *what, const struct spec *spec,
                  const struct strlist *offered, struct error *err);
