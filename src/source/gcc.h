/* gcc.h - gcc from conda-forge, directly or by way of a mirror. */
#pragma once

#include "source/source.h"
#include "store/package.h"

/* Whether a conda client can fetch one here without being asked to by name. */
bool gcc_is_on_offer(const struct settings *settings);

/* Whether it is one of those that only a machine with no linker or C headers needs. */
bool gcc_package_is_basic(const struct component *package);
package_filter gcc_stored_name;

/* Puts the packages of that gcc into a mirror's directory, with the basics. */
bool gcc_mirror(struct source_query *query, int major, const char *top, uint64_t *fetched,
                struct error *err);
