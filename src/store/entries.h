/* entries.h - going through the entries of an archive that libarchive has opened. */
#pragma once

#include "base/error.h"

#include <archive.h>

struct entry_taker {
	bool (*take)(void *context, struct archive *archive, struct archive_entry *entry,
	             struct error *err);
	/* Sets the error for an archive that cannot be read on, and returns false. */
	bool (*explain)(void *context, struct archive *archive, struct error *err);
	void *context;
	bool allows_warnings; /* such as for a name that is not in this locale's encoding */
};

/* Stops at the first entry that is not taken. */
bool entries_take(struct archive *archive, const struct entry_taker *taker, struct error *err);
