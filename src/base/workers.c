#include "base/workers.h"

#include "base/mem.h"

#include <errno.h>
#include <stdlib.h>

bool workers_add(struct workers *workers, void *(*work)(void *), void *context)
{
	pthread_t thread;
	int code = pthread_create(&thread, NULL, work, context);
	if (code)
		errno = code;
	else
		*array_push(workers) = thread;
	return !code;
}

void workers_join(struct workers *workers)
{
	array_each (thread, workers)
		pthread_join(*thread, NULL);
	free(workers->items);
	*workers = (struct workers){ 0 };
}
