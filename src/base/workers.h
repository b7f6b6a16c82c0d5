/* workers.h - threads that share a piece of work. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* All zero is "none". */
struct workers {
	pthread_t *items;
	size_t count;
};

/* Starts one more. False, with errno set, if the system has no room for it. */
bool workers_add(struct workers *workers, void *(*work)(void *), void *context);
/* Waits until all have ended. */
void workers_join(struct workers *workers);
