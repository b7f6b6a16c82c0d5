/* locking.h - making a project's lock. */
#pragma once

#include "choose/context.h"
#include "select/lockfile.h"

struct relocking {
	const struct project *project;
	const struct lockfile *old; /* what holds of it stays; may be NULL */
	enum source_id source;      /* for the toolkit, or SOURCE_NONE */
	bool upgrade;               /* take the newest matches, whatever is locked or installed */
	const struct spec *release; /* the one match to take; may be NULL */
};

/* For this machine's platform, which must succeed, and for x86_64 and sbsa. */
bool lock_make(struct lockfile *lock, struct context *context, const struct relocking *how,
               struct error *err);
/* Makes a lock, and puts it in the place of an opened one, which may be how->old. Returns the
 * text to save, or NULL. */
char *lock_replace(struct lockfile *lock, struct context *context, const struct relocking *how,
                   struct error *err);
/* Whether a current lock names all that an install here would need. Where the locked toolkit is
 * installed, no source is asked; where none can be, the lock is taken at its word. */
bool lock_is_whole(const struct lockfile *lock, const struct project *project,
                   struct context *context);

/* Adds a line for each thing that differs between two locks on that platform. */
void lock_changes(const struct lockfile *old, const struct lockfile *new, const char *platform,
                  struct strlist *lines);
