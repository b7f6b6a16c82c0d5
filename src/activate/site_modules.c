#include "activate/site_modules.h"

#include "base/path.h"
#include "base/version.h"

void site_modules(struct strlist *modules, const char *loaded)
{
	auto_strlist all = { 0 };
	strlist_words(&all, loaded, ":");
	strlist_each (module, &all)
		if (strcasestr(module, "cuda") || strcasestr(module, "nvhpc"))
			strlist_add(modules, module);
}

const char *site_module_of(const struct strlist *modules, const char *path)
{
	strlist_each (module, modules) {
		const char *name = path_base(module);
		auto_free char *minor =
		        version_text(version_of(name + strcspn(name, "0123456789")), 2);
		if (*minor && strstr(path, minor))
			return module;
	}
	return NULL;
}
