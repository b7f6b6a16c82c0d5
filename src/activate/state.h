/* state.h - undoing an activation exactly.
 *
 * What activation changed is kept in CUDAENV_STATE, so it needs no file, and a child shell
 * inherits it. Of a search path it holds only the entries that came and went, since the kernel
 * limits the length of a variable. */
#pragma once

#include "base/environ.h"

#define STATE_VARIABLE "CUDAENV_STATE"

/* Sets CUDAENV_STATE in `after`. `before` has no toolkit active. */
void state_record(const struct strlist *before, struct strlist *after);

/* Takes back what CUDAENV_STATE records, and removes it. A variable that the user has set since
 * keeps their value; in a search path, their additions and removals stay, and what a module that is
 * now unloaded had put there does not come back. Records of any variable that activation never
 * touches are ignored. */
void state_undo(struct strlist *env);
