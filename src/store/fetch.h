/* fetch.h - bringing archives into the store.
 *
 * Downloading, hashing, decoding and writing overlap: a decoder follows its download as the file
 * grows, several archives at once, largest first. Nothing is published until every digest has
 * been checked. Downloads survive a failure or an interruption, and resume. */
#pragma once

#include "store/package.h"
#include "store/store.h"

/* Fetches and stores archives that are on the mirror or in a file. A missing digest is filled in.
 */
bool fetch_into_store(struct store *store, struct components *components, struct error *err);

/* Puts one archive, still packed, at path. Sets *fetched unless the right one was there. */
bool fetch_to_file(const struct settings *settings, struct component *component, const char *path,
                   bool *fetched, struct error *err);

/* The same as fetch_into_store() for packages, of which only some files are kept. */
bool fetch_packages_into_store(struct store *store, struct components *components,
                               package_filter *stored_name, struct error *err);
