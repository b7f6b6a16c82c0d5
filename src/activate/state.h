/* state.h - undoing an activation exactly.
 *
 * What activation changed is kept in CUDAENV_STATE, so it needs no file, and a child shell
 * inherits it. For each variable it holds the value before and the value after. */
#pragma once

#include "base/environ.h"

#define STATE_VARIABLE "CUDAENV_STATE"

/* Sets CUDAENV_STATE in `after`. `before` has no toolkit active. */
void state_record(const struct strlist *before, struct strlist *after);

/* Takes back what CUDAENV_STATE records, and removes it. A variable that the user has set since
 * keeps their value; in a search path, their additions and removals stay. Records of any variable
 * that activation never touches are ignored. */
void state_undo(struct strlist *env);
