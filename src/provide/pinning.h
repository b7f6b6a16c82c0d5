/* pinning.h - setting the version in the project file of the working directory. */
#pragma once

#include "provide/switching.h"

/* `version` is as the user wrote it. NULL takes the version away. */
bool pin_here(struct context *context, const struct switching *how, const char *version,
              struct error *err);
