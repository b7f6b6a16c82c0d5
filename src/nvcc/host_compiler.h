/* host_compiler.h - mending the -ccbin of a call. */
#pragma once

#include "nvcc/call.h"
#include "nvcc/policy.h"

/* Gives the call the chosen compiler in place of one that is absent, one that the toolkit in `home`
 * rejects, or the bare name of the usual one. Returns what the call named, if that is a change to
 * tell the user of; else NULL. */
char *mend_host_compiler(struct nvcc_call *call, const struct policy *policy, const char *home,
                         const struct strlist *env);
