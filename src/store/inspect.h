/* inspect.h - comparing a directory with the index that it was built from. */
#pragma once

#include "store/tree.h"

/* Sorted paths, relative to the directory. */
struct inspection {
	struct strlist changed, missing, extra;
	size_t files;
};
#define auto_inspection CLEANUP(inspection_release) struct inspection

/* A composed tree. Unless `thorough`, a file that still shares its data with the store and has the
 * right size is not read: that finds what a user added or replaced, but not all damage. */
bool inspect(struct inspection *result, const char *home, bool thorough, struct error *err);

/* Whether a directory of the store is whole and unchanged. */
bool inspect_stored(const char *stored);

void inspection_release(struct inspection *result);
