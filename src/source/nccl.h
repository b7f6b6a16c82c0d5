/* nccl.h - NVIDIA's archives of NCCL, which have no manifest and no published digest. The digest of
 * the first download is recorded in the root, and enforced from then on. */
#pragma once

#include "source/source.h"

/* The source "nvidia" for a library that has no manifest. */
bool nccl_archive(struct source_query *query, const struct wanted_library *wanted,
                  struct version toolkit, struct components *components, struct error *err);

/* Records the digests of those components that were fetched without one to check against. */
bool nccl_remember(const struct settings *settings, const struct components *components,
                   struct error *err);
