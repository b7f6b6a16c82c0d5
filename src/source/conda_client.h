/* conda_client.h - running the user's own micromamba, mamba or conda, so that their mirrors,
 * proxies and package cache apply. Only the channel's name is ever given, never an address. */
#pragma once

#include "source/source.h"

/* The client's path, or NULL if there is none. */
char *conda_client(const struct settings *settings);

char *conda_place_name(const struct settings *settings);

/* conda's name for a platform, such as "linux-64". */
const char *conda_subdir(const char *platform);

/* An array of package records (name, version, depends). The caller releases it. */
json_t *conda_search(const struct settings *settings, const char *platform, const char *pattern,
                     struct error *err);

/* Adds every package that these specs need, with no part set. A digest may be missing. */
bool conda_solve(const struct settings *settings, const char *platform, const struct strlist *specs,
                 struct components *packages, struct error *err);

/* Adds the package that a record describes. `fetches` may say more of it, and may be NULL. */
bool conda_add_package(struct components *packages, const json_t *link, const json_t *fetches,
                       struct error *err);

/* The spec that only this package answers. */
char *conda_exact_spec(const struct component *package);
/* Downloads and unpacks exactly these packages, and nothing that they depend on, with `cache` for
 * the only package cache. */
bool conda_extract(const struct settings *settings, const struct strlist *specs, const char *cache,
                   struct error *err);
/* Adds the user's package caches, if the client tells them. */
void conda_caches(const struct settings *settings, struct strlist *dirs);
