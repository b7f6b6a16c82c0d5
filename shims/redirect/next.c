/* Finding the C library's functions, all at once as the program starts. Later, dlsym() could wait
 * for ever for the loader's lock, and would erase the message that dlerror() has for the program.
 */
#include "redirect.h"

#include <dlfcn.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the ends of a section.
extern struct next __start_next_functions[] __attribute__((visibility("hidden")));
extern struct next __stop_next_functions[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

static bool all_found;

__attribute__((constructor(101))) static void find_all(void)
{
	if (__atomic_load_n(&all_found, __ATOMIC_ACQUIRE))
		return;
	int saved = errno;
	for (struct next *next = __start_next_functions; next < __stop_next_functions; next++)
		__atomic_store_n(&next->function, dlsym(RTLD_NEXT, next->name), __ATOMIC_RELAXED);
	dlerror(); /* about a function that this C library lacks */
	__atomic_store_n(&all_found, true, __ATOMIC_RELEASE);
	errno = saved;
}

bool is_too_early(void)
{
	return !__atomic_load_n(&all_found, __ATOMIC_RELAXED) && !environ;
}

void *next_function(const struct next *next)
{
	if (is_too_early())
		return dlsym(RTLD_NEXT, next->name);
	/* Another library's constructor may come before ours. */
	if (!__atomic_load_n(&next->function, __ATOMIC_RELAXED))
		find_all();
	return __atomic_load_n(&next->function, __ATOMIC_RELAXED);
}
