/* automatic.h - what the version `auto` stands for. */
#pragma once

#include "base/version.h"
#include "choose/context.h"

/* The one of these releases that suits this machine and project best, by the rules of recommend(),
 * as an exact spec. The error's kind is ERROR_ABSENT if only some other release would do. */
bool automatic_release(struct context *context, const struct strlist *releases, struct spec *chosen,
                       struct error *err);
