/* conda_fetch.h - from conda's packages to the store, which needs no conda afterwards.
 *
 * What the user's package cache holds is copied from there, and checked as it goes. For the rest,
 * the client gets a cache of our own, whose files then become the store's. So the user's cache does
 * not grow, and shares no file with the store. */
#pragma once

#include "source/source.h"
#include "store/package.h"

/* As a source's fetch. */
bool conda_fetch(struct store *store, struct components *components, package_filter *stored_name,
                 struct error *err);

/* Puts the packages, still packed, into dir. */
bool conda_fetch_archives(const struct settings *settings, const struct components *packages,
                          const char *dir, struct error *err);
/* The path of a package's archive in dir, or NULL. */
char *conda_archive_in(const char *dir, const struct component *package);
