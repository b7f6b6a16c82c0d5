/* conda_fetch.h - from conda's packages to the store, which needs no conda afterwards. */
#pragma once

#include "source/source.h"

/* The name under which a package's file is stored; NULL leaves it out. */
typedef char *conda_filter(const char *path);

/* As a source's fetch. */
bool conda_fetch(struct store *store, struct components *components, conda_filter *stored_name,
                 struct error *err);
