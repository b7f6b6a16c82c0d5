#include "source/source.h"

void source_query_release(struct source_query *query)
{
	strlist_release(&query->manifests);
	json_decref(query->conda_packages);
	query->conda_packages = NULL;
}

bool source_lacks(const char *place, const char *what, const struct spec *spec,
                  const struct strlist *offered, struct error *err)
{
	enum {
		SHOWN = 8
	};
	auto_strlist near = { 0 };
	strlist_each (version, offered)
		if (spec->count && version_of(version).part[0] == spec->clause[0].version.part[0])
			strlist_add_once(&near, version);
	if (!near.count)
		strlist_merge(&near, offered);
	version_sort(&near);
	while (near.count > SHOWN)
		strlist_remove(&near, 0);
	auto_free char *list = strlist_join(&near, ", ");
	error_set(err, "%s has no %s %s", place, what, spec->text);
	if (str_eq(what, "CUDA"))
		error_hint(err, "%s%s%s'cudaenv versions --remote' lists the releases",
		           near.count ? "it has " : "", list, near.count ? "; " : "");
	else if (near.count)
		error_hint(err, "it has %s", list);
	return error_as(err, ERROR_ABSENT);
}
