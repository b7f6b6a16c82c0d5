/* layout.h - where each file of an archive belongs in a tree shaped like /usr/local/cuda-X.Y. */
#pragma once

#include "base/version.h"
#include "select/component.h"
#include "store/tree.h"

struct layout {
	const char *target; /* such as "x86_64-linux"; borrowed */
	struct version toolkit;
};

/* NULL for a file that is left out. */
char *layout_place(const struct layout *layout, const struct component *component,
                   const char *path);

/* The same for an archive that holds several components: `name` is that of the file's. */
char *layout_place_group(const struct layout *layout, const struct component *component,
                         const char *name, const char *path);
/* A second place that links to the file at `placed`, or NULL. */
char *layout_alias(const struct layout *layout, const char *placed);

/* Refuses a library that keeps one directory per CUDA version and has none for this toolkit. */
bool layout_check(const struct layout *layout, const struct component *component,
                  const struct index *index, struct error *err);
