/* host_libstdcxx() of host.h; apart, since the static shim must not link dlopen. */
#include "machine/host.h"

#include "base/path.h"

#include <dlfcn.h>
#include <link.h>

int host_libstdcxx(void)
{
	/* The last number in libstdc++.so.6.0.N, for gcc 7 and on. */
	static const unsigned first_of_gcc[] = { 23, 25, 26, 28, 29, 30, 31, 33, 34 };
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
	struct link_map *map = NULL;
	if (!library)
		return 0;
	auto_free char *path =
	        dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? path_resolve(map->l_name) : NULL;
	dlclose(library);
	const char *number = path ? str_after(path_base(path), "libstdc++.so.6.0.") : NULL;
	if (!number)
		return 0;
	int major = 6;
	for (size_t i = 0; i < ARRAY_SIZE(first_of_gcc); i++)
		major += version_of(number).part[0] >= first_of_gcc[i];
	return major;
}
