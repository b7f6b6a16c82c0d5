/* sources.h - the names of the places that toolkits and their components come from. What each one
 * does is in source/table.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum source_id {
	SOURCE_NONE,
	/* The two that users list, and that can be contacted. */
	SOURCE_NVIDIA,
	SOURCE_CONDA,
	/* These are reached through one of those. */
	SOURCE_RUNFILE,
	SOURCE_NCCL,
	SOURCE_GCC,
	SOURCE_MIRRORED_GCC,
	/* This is reached through the machine's own package client. */
	SOURCE_DISTRIBUTION,
	/* These are on the machine already. */
	SOURCE_FILE,
	SOURCE_ADOPTED,
	SOURCE_SYSTEM,
};

/* Listed sources, in the order to try them. */
struct source_list {
	enum source_id items[2];
	size_t count;
};

const char *source_name(enum source_id source);
/* SOURCE_NONE for any other word, and for NULL. */
enum source_id source_named(const char *name);
/* The same for only those that users list. */
enum source_id source_listed(const char *name);
/* The listed source through which it is reached; SOURCE_NONE if nothing is contacted for it. */
enum source_id source_route(enum source_id source);

/* SOURCE_NONE and repeats are passed over. */
void source_list_add(struct source_list *list, enum source_id source);
bool source_list_has(const struct source_list *list, enum source_id source);
