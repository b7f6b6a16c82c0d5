/* root.h - the directory that toolkits are kept in. docs/storage.md describes its layout.
 *
 * It may hold files of the user's, under any of our names. So whatever deletes or replaces
 * something here first makes sure, by its name and its shape, that cudaenv made it. */
#pragma once

#include "base/error.h"

/* Within the directory of a toolkit or a compiler. */
#define META_DIR ".cudaenv-meta"
#define META_RECORD META_DIR "/record"
#define META_FILES META_DIR "/files"

/* False for a root of a newer format; true for one that does not exist yet. */
bool root_is_readable(const char *root);
/* The same, with the reason. */
bool root_check(const char *root, struct error *err);
/* Also refuses a directory that is no root, and uses one of a root's names. */
bool root_check_for_writing(const char *root, struct error *err);
/* The same, and then creates it if need be. */
bool root_create(const char *root, struct error *err);
bool root_exists(const char *root);

/* Whether cudaenv laid this directory out, as a toolkit or a compiler. */
bool root_is_our_tree(const char *dir);
/* The error for something that is in the way, and not ours to remove. */
bool root_refuse(const char *path, struct error *err);

/* Tells the hook in every open shell that toolkits or the global choice changed. */
void root_touch(const char *root);

/* Text that changes with each of those; NULL before the first. */
char *root_generation(const char *root);

/* The root notes where it is, since some of its files name that. NULL if it has not yet. */
char *root_noted_location(const char *root);
bool root_note_location(const char *root, struct error *err);
