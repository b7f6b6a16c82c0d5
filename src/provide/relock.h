/* relock.h - when a transaction makes a new lock, and what it keeps of the old one. */
#pragma once

#include "provide/order.h"

enum relock {
	RELOCK_FOLLOW,  /* a lock that exists follows the pin, and keeps what still holds */
	RELOCK_UPGRADE, /* a lock that exists moves to the given release and the newest libraries */
	RELOCK_MAKE,    /* as RELOCK_FOLLOW, but a lock that is missing or damaged is made too */
	RELOCK_MAKE_NEWEST, /* a lock is made of the newest matches, whatever was locked */
	RELOCK_NEVER,
};

/* All zero is "the lock was not looked at". */
struct lock_change {
	char *path;
	char *stamp; /* of the file before it was read */
	char *saved; /* its text then, or NULL */
	char *text;  /* what is to be saved, or NULL */
};
#define auto_lock_change CLEANUP(lock_change_release) struct lock_change
void lock_change_release(struct lock_change *change);

/* Leaves the lock of the order's project in the order. Writes no file. `release` is for
 * RELOCK_UPGRADE. */
bool relock(struct order *order, struct context *context, enum relock when,
            const struct spec *release, struct lock_change *change, struct error *err);

/* Whether somebody has written the file since relock() read it. */
bool lock_change_is_overtaken(const struct lock_change *change);
