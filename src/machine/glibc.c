#include "machine/glibc.h"

const struct glibc_clash glibc_clashes[] = {
	{ "sinpi sinpif cospi cospif", 41, { { 13, 0 }, 2 } },
	{ "rsqrt rsqrtf", 42, { { 13, 2 }, 2 } },
};

bool glibc_clash_affects(const struct glibc_clash *clash, struct version toolkit)
{
	return version_compare(toolkit, clash->fixed) < 0;
}

bool glibc_breaks(struct version toolkit, struct version glibc)
{
	for (size_t i = 0; i < GLIBC_CLASHES; i++)
		if (glibc_clash_affects(&glibc_clashes[i], toolkit) &&
		    version_at_least(glibc, 2, glibc_clashes[i].glibc_minor))
			return true;
	return false;
}

bool glibc_vectors_break(struct version toolkit, struct version glibc)
{
	return version_at_least(glibc, 2, 38) && !version_at_least(toolkit, 12, 5);
}
