#include "activate/preload.h"

#include "base/fs.h"
#include "select/project.h"
#include "select/toolkit.h"

/* A shim has only its root to go by. */
char *preload_library(const struct settings *settings)
{
	char *path = path_helper(PRELOAD_LIBRARY);
	if (!path_exists(path))
		str_replace(&path, xasprintf("%s/shims/." PRELOAD_LIBRARY, settings->root));
	return path;
}

char *preload_rule(const char *home, const struct toolkit *toolkit, const struct settings *settings,
                   const struct project *project)
{
	auto_free char *dir = project->path ? path_parent(project->path) : NULL;
	return xasprintf("%s:%s:%s:%s", home, toolkit_origin(toolkit), settings->root,
	                 str_or(dir, ""));
}
