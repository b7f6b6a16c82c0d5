/* conda_import.h - staging a component from a package that a conda client has unpacked. */
#pragma once

#include "source/source.h"
#include "store/package.h"

/* All borrowed. */
struct conda_import {
	struct component *package; /* a missing digest is filled in */
	package_filter *stored_name;
	const char *stage;
	bool done;
};

/* Where a package cache keeps it. */
char *conda_package_dir(const char *cache, const struct component *package);

/* With `ours`, the cache is about to be removed, and its files are taken over. Otherwise they are
 * copied, and each must have the digest that the package states. */
bool conda_import_from(struct conda_import *import, const char *cache, bool ours,
                       struct error *err);
