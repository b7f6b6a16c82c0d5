/* kernels.h - what each kernel uses, as `ptxas -v` reports it. */
#pragma once

#include "base/text.h"

struct kernel {
	char *name;
	char *arch; /* such as "sm_90" */
	unsigned registers;
	unsigned spill_stores, spill_loads, stack, shared; /* in bytes */
};

struct kernels {
	struct kernel *items;
	size_t count;
};

/* Adds the kernels of a compiler's log. Device functions are left out. */
void kernels_parse(struct kernels *kernels, const char *log);
/* Gives them their names in the source, if there is a c++filt on PATH. */
void kernels_demangle(struct kernels *kernels, const struct strlist *env);
/* The one with the same name and architecture, or NULL. Borrowed. */
const struct kernel *kernels_find(const struct kernels *kernels, const struct kernel *like);
void kernels_release(struct kernels *kernels);
