/* libraries.h - one small real call, with a known answer, to each library that a toolkit has. */
#pragma once

#include "check/verdict.h"

struct library_result {
	const char *name;   /* such as "cuBLAS" */
	const char *result; /* "ran", "loaded" (there is no GPU to call it on) or "failed" */
	char *path;         /* where it was loaded from, or NULL */
};

struct library_results {
	struct library_result *items;
	size_t count;
};
#define auto_library_results CLEANUP(library_results_release) struct library_results

/* Follows a validation that did not fail. A library that fails, or is loaded from outside the
 * toolkit, fails the verdict; the stored verdict stays that of the kernel. */
bool libraries_check(struct library_results *results, struct verdict *verdict,
                     const struct toolkit_use *use, struct error *err);
void library_results_release(struct library_results *results);

/* Adds the failure that this host last saw in these circumstances; NULL if there was none. */
struct finding *libraries_recall(struct findings *out, const struct toolkit_use *use,
                                 const struct pairing *pairing);
