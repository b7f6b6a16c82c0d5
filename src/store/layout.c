#include "store/layout.h"

#include "base/path.h"
#include "select/root.h"

/* Nsight's archives have changed shape over time, so each is kept whole in one directory. */
static char *place_nsight(const char *tool, const char *version, const char *path)
{
	auto_free char *number = version_text(version_of(version), 3);
	const char *inside = path_within(path, tool);
	if (str_after(path, "nsight-") && !inside)
		return xstrdup(path);
	if (inside && version_of(inside).count)
		inside = str_or(strchr(inside, '/'), "/") + 1;
	if (!inside && path_within(path, "bin"))
		return NULL; /* Launchers for the system-wide layout; compose.c writes our own. */
	return xasprintf("%s-%s/%s", tool, number, inside ? inside : path);
}

/* cuTENSOR before 2.3 has lib/11.0, lib/11 and lib/12. */
static const char *variant_of(const char *in_lib, char **variant)
{
	struct version version;
	const char *rest = version_scan(in_lib, &version);
	if (!rest || *rest != '/')
		return NULL;
	*variant = version_text(version, 2);
	return rest + 1;
}

static char *own_variant(const struct layout *layout)
{
	return version_text(layout->toolkit, version_at_least(layout->toolkit, 11, 1) ? 1 : 2);
}

static char *place_library_file(const struct layout *layout, const struct component *component,
                                const char *rest)
{
	auto_free char *variant = NULL;
	auto_free char *own = own_variant(layout);
	const char *in_variant =
	        component_is_library(component) ? variant_of(rest, &variant) : NULL;
	if (in_variant && !str_eq(variant, own))
		return NULL;
	rest = in_variant ? in_variant : rest;
	/* A driver's own libraries would shadow the installed driver. */
	if (str_matches("libcuda.so* libnvidia-*.so*", rest))
		return NULL;
	if (str_eq(component->part, "cupti") && !path_within(rest, "pkgconfig"))
		return path_join("extras/CUPTI/lib64", rest);
	return xasprintf("targets/%s/lib/%s", layout->target, rest);
}

static char *place_common(const struct layout *layout, const struct component *component,
                          const char *path)
{
	const char *rest;
	if ((rest = path_within(path, "targets")) && *rest) {
		path = strchr(rest, '/');
		if (!path++)
			return NULL;
	}
	if ((rest = path_within(path, "include"))) {
		if (!*rest)
			return NULL;
		return str_eq(component->part, "cupti")
		               ? path_join("extras/CUPTI/include", rest)
		               : xasprintf("targets/%s/include/%s", layout->target, rest);
	}
	if ((rest = path_within(path, "lib")) || (rest = path_within(path, "lib64")))
		return *rest ? place_library_file(layout, component, rest) : NULL;
	if ((rest = path_within(path, "pkg-config")) || (rest = path_within(path, "pkgconfig")))
		return *rest ? xasprintf("targets/%s/lib/pkgconfig/%s", layout->target, rest)
		             : NULL;
	if (path_within(path, "compat") && !str_eq(component->part, "compat"))
		return NULL;
	if (str_eq(component->part, "cufile") && path_within(path, "tools"))
		return path_join("gds", path);
	if (str_eq(component->part, "cupti") && str_matches("doc/* samples/*", path))
		return path_join("extras/CUPTI", path);
	/* Every archive has its own README and the like. */
	if (!strchr(path, '/') || path_within(path, META_DIR))
		return xasprintf("share/doc/%s/%s", component->name, path);
	return xstrdup(path);
}

char *layout_place_group(const struct layout *layout, const struct component *component,
                         const char *name, const char *path)
{
	if (!strchr(path, '/') && str_matches("LICENSE* EULA*", path))
		return xasprintf("licenses/%s/%s", component->name, path);
	if (path_within(path, "licenses"))
		return xasprintf("licenses/%s/%s", component->name, path_within(path, "licenses"));
	if (str_matches("nsight[-_]compute nsight[-_]systems", name))
		return place_nsight(str_ends(name, "compute") ? "nsight-compute" : "nsight-systems",
		                    component->version, path);
	return place_common(layout, component, path);
}

char *layout_place(const struct layout *layout, const struct component *component, const char *path)
{
	return layout_place_group(layout, component, component->name, path);
}

char *layout_alias(const struct layout *layout, const char *placed)
{
	/* The runfile has CUPTI in extras, and NVIDIA's packages in targets; builds expect either.
	 */
	const char *header = path_within(placed, "extras/CUPTI/include");
	const char *library = path_within(placed, "extras/CUPTI/lib64");
	if (!header && !library)
		return NULL;
	return xasprintf("targets/%s/%s/%s", layout->target, header ? "include" : "lib",
	                 header ? header : library);
}

bool layout_check(const struct layout *layout, const struct component *component,
                  const struct index *index, struct error *err)
{
	auto_strlist variants = { 0 };
	array_each (entry, index) {
		auto_free char *variant = NULL;
		const char *in_lib = path_within(entry->path, "lib");
		if (in_lib && variant_of(in_lib, &variant))
			strlist_add_once(&variants, variant);
	}
	auto_free char *own = own_variant(layout);
	if (!component_is_library(component) || !variants.count || strlist_has(&variants, own))
		return true;
	auto_free char *list = strlist_join(&variants, ", ");
	error_set(err, "%s %s has no build for CUDA %s, only for %s", component->part,
	          component->version, own, list);
	return error_hint(err, "choose another version of %s", component->part);
}
