/* share.h - storing once the files that components have in common. */
#pragma once

#include "base/text.h"

/* Makes each file of these staged components a hard link to an equal one in the store, if there is
 * any. A file that cannot be linked stays as it is. */
void share_with_store(const char *store_dir, const struct strlist *stages);
