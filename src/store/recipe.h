/* recipe.h - everything that decides a toolkit's tree. */
#pragma once

#include "select/toolkit.h"

/* All zero is empty. */
struct recipe {
	struct identity
	        identity; /* its libraries follow from the components: see recipe_identity() */
	struct record record;
	/* For a view of the record's origin: which of its files to link to. */
	struct view_link {
		char *path;   /* as in an archive: include/..., lib/..., bin/... */
		char *source; /* absolute */
	} * items;
	size_t count;
	bool plain_profile; /* the origin's own nvcc.profile expects another layout */
};
#define auto_recipe CLEANUP(recipe_release) struct recipe

/* All but a view's links, which only source/adopted.h can find again. */
void recipe_read(struct recipe *recipe, const struct toolkit *toolkit);
void recipe_set_release(struct recipe *recipe, const char *release);
/* Puts the libraries among these components, which may be NULL, in place of its own. */
void recipe_set_libraries(struct recipe *recipe, const struct components *components);
struct identity recipe_identity(const struct recipe *recipe);
char *recipe_name(const struct recipe *recipe);
void recipe_release(struct recipe *recipe);
