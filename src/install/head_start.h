/* head_start.h - compiling validation's test program while the libraries download.
 *
 * A child process fetches the compiler's components, lays them out in a scratch root, and compiles
 * the test program there. That only saves time: whatever the child fails to do, the install and the
 * validation do afterwards, and they report the failure. */
#pragma once

#include "check/verdict.h"
#include "install/plan.h"

/* Borrows all but `result`. */
struct head_start {
	const struct project *project; /* for its choice of a host compiler; may be NULL */
	const struct strlist *base;    /* as in struct toolkit_use */
	struct precompiled result;     /* stays empty if nothing was compiled */
};
void head_start_release(struct head_start *head_start);

/* Stores the plan's components, as sources_fetch() does. If the toolkit is new and its libraries
 * take longer to fetch than its compiler, it also fills head_start->result. */
bool head_start_fetch(struct head_start *head_start, struct store *store, struct plan *plan,
                      struct error *err);
