/* compose.h - laying a toolkit out from stored components, whole or not at all. */
#pragma once

#include "select/toolkit.h"
#include "store/store.h"

/* Everything that decides a toolkit's tree. Its record holds the same. All zero is empty. */
struct recipe {
	char *release; /* the toolkit's name, without its libraries */
	struct version version;
	char *source;
	char *platform;
	enum profile profile; /* unset for an adopted toolkit */
	struct strlist parts;
	struct components components;

	/* For a view of an adopted toolkit: where that is, and which of its files to link to. */
	char *origin;
	struct view_link {
		char *path;   /* as in an archive: include/..., lib/..., bin/... */
		char *source; /* absolute */
	} * items;
	size_t count;
	bool plain_profile; /* its own nvcc.profile expects another layout */
};
#define auto_recipe CLEANUP(recipe_release) struct recipe

/* All but a view's links, which only source/adopted.h can find again. */
void recipe_read(struct recipe *recipe, const struct toolkit *toolkit);
/* The release, followed by "+cudnn8.9.7" for each library. */
char *recipe_name(const struct recipe *recipe);
void recipe_drop_libraries(struct recipe *recipe);
char *recipe_record(const struct recipe *recipe);
void recipe_release(struct recipe *recipe);

/* Publishes ROOT/versions/NAME, in place of any toolkit of that name. Files that the user added to
 * that one are kept, and so are those that they replaced, unless `restore` is set. */
bool compose(struct store *store, const struct recipe *recipe, bool restore, struct error *err);

/* Writes a staged tree's record and file list, and publishes it at `home`. */
bool compose_publish(struct store *store, struct tree *tree, const char *record, const char *home,
                     struct error *err);

/* Adds a stored file to a tree: shared with our own store, or linked to a shared root's. */
bool compose_stored_file(struct store *store, struct tree *tree, const char *path,
                         const char *source, const struct entry *entry, struct error *err);
/* Reads a stored component's index, and returns the directory of its files. */
char *compose_open_component(struct store *store, const struct component *component,
                             struct index *index, struct error *err);
