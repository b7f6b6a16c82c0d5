/* compose.h - laying a toolkit out from stored components, whole or not at all. */
#pragma once

#include "store/layout.h"
#include "store/recipe.h"
#include "store/store.h"

/* How a source's components go into a tree. */
struct placement {
	/* As layout_place(). */
	char *(*place)(const struct layout *layout, const struct component *component,
	               const char *path);
	bool plain_profile;   /* their nvcc.profile expects another layout */
	bool lacks_pkgconfig; /* an installer would have written their .pc files */
};
typedef const struct placement *placement_finder(const struct component *component);

/* Publishes ROOT/versions/NAME, in place of any toolkit of that name. Files that the user added to
 * that one are kept, and so are those that they replaced, unless `restore` is set.
 * placement_of may be NULL for a recipe with no components. */
bool compose(struct store *store, const struct recipe *recipe, placement_finder *placement_of,
             bool restore, struct error *err);

/* Carries the files that the user added at `home` into a staged tree, and unless `restore` is set
 * those that they replaced. */
bool compose_keep_users_files(struct tree *tree, const char *home, bool restore, struct error *err);
/* Writes a staged tree's record and file list, and publishes it at `home`. */
bool compose_publish(struct store *store, struct tree *tree, const struct record *record,
                     const char *home, struct error *err);

/* Adds a stored file to a tree: shared with our own store, or linked to a shared root's. */
bool compose_stored_file(struct store *store, struct tree *tree, const char *path,
                         const char *source, const struct entry *entry, struct error *err);
/* Reads a stored component's index, and returns the directory of its files. */
char *compose_open_component(struct store *store, const struct component *component,
                             struct index *index, struct error *err);
