/* usage.h - the disk space that a root really takes, where files have several names. */
#pragma once

#include "select/toolkit.h"

/* Returns the bytes of all its toolkits, compilers and stored archives. frees[i] gets what removing
 * the i-th toolkit alone, and then 'gc', would give back. */
uint64_t root_usage(const char *root, const struct toolkits *toolkits, uint64_t *frees);
