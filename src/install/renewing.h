/* renewing.h - giving this release's stand-in for nvcc to a toolkit that an earlier one laid out.
 */
#pragma once

#include "select/toolkit.h"

/* Lays the toolkit out again from the store, with the user's own files kept. It fetches nothing,
 * and leaves alone a toolkit that is not in the user's own root. Returns whether it has changed;
 * one that has not still works, through a front. */
bool toolkit_try_renew(const struct toolkit *toolkit, const struct settings *settings);
