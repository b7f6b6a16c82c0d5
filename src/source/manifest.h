/* manifest.h - reading NVIDIA's redistrib_*.json. Nothing in one is trusted to be a safe name.
 * Fields and components that are not needed are never looked at, so new ones break nothing. */
#pragma once

#include "source/source.h"

/* The caller releases the result with json_decref(). `name` is for messages. */
json_t *manifest_parse(const char *name, const char *text, struct error *err);

/* Adds the components that a request wants of a toolkit's manifest. The driver's never are. */
bool manifest_toolkit(const json_t *manifest, const char *platform, struct version release,
                      const struct request *request, struct components *components,
                      struct error *err);

/* Adds a library's build for that toolkit. If it has none, the error's kind is ERROR_ABSENT. */
bool manifest_library(const json_t *manifest, const char *library, const char *platform,
                      struct version toolkit, struct components *components, struct error *err);
