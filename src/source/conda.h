/* conda.h - what the source "conda" offers beside struct source. */
#pragma once

#include "source/source.h"

/* Adds the packages of a major version of gcc. */
bool conda_gcc(const struct settings *settings, int major, struct components *components,
               struct error *err);

/* Stores the components of this source that are not stored yet, or with `again` all of them. A
 * missing digest is filled in; one that differs is an error. The store gets copies, so that it
 * needs no conda afterwards. */
bool conda_fetch(struct store *store, struct components *components, bool again, struct error *err);

/* The part or library whose files a package holds, or NULL. */
const char *conda_part_of(const char *package);
