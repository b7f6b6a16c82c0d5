/* glibc.h - functions that a newer glibc declares as not throwing, and older toolkits do not. */
#pragma once

#include "base/version.h"

struct glibc_clash {
	const char *functions; /* blank-separated; the first is the one for double */
	unsigned glibc_minor;  /* the glibc 2.x that began to declare them */
	struct version fixed;  /* the CUDA release that allows for that */
};

enum {
	GLIBC_CLASHES = 2
};
extern const struct glibc_clash glibc_clashes[GLIBC_CLASHES];

bool glibc_clash_affects(const struct glibc_clash *clash, struct version toolkit);
/* Whether this toolkit's own headers fail with that glibc. */
bool glibc_breaks(struct version toolkit, struct version glibc);

/* On Arm, whether nvcc cannot read the vector types in that glibc's bits/math-vector.h. */
bool glibc_vectors_break(struct version toolkit, struct version glibc);
