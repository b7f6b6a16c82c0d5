/* automatic.h - what the version `auto` stands for. */
#pragma once

#include "base/version.h"
#include "select/settings.h"

/* The one of these releases that suits this machine best, as an exact spec. */
bool automatic_release(const struct settings *settings, const struct strlist *releases,
                       struct spec *chosen, struct error *err);
