/* lock.h - POSIX record locks, which work on NFS. Each function returns a descriptor or -1; closing
 * it, or the end of the process, releases the lock. */
#pragma once

#include "base/error.h"

enum {
	LOCK_WAIT_FOR_EVER = 0,
	/* For what a prompt waits for: long enough for another's validation. */
	LOCK_WAIT_BRIEFLY = 10,
};

/* Takes an exclusive lock, saying who holds it meanwhile. With a limit in seconds, it also gives up
 * at once if the holder is suspended. */
int lock_take(const char *path, const char *purpose, int seconds, struct error *err);
/* Waits until nobody holds the exclusive lock, and keeps them out. Needs no right to write. */
int lock_share(const char *path);
/* Whether the file is empty, or has the note that a holder leaves. */
bool lock_file_is_ours(const char *path);
