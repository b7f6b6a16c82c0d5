#include "store/fittings.h"

#include "base/path.h"
#include "machine/binary.h"
#include "store/mend.h"

#include <jansson.h>

/* Nsight has builds for other processors too, and Nsight Compute a copy of nsys. Lower is better.
 */
static size_t remoteness(const char *path, const char *home, const struct layout *layout)
{
	const char *foreign =
	        str_after(layout->target, "x86_64") ? "*armv8* *-a64* *ppc64*" : "*-x64* *-x86*";
	return strlen(path) + 1000 * !str_matches(home, path) + 2000 * str_matches(foreign, path);
}

/* A script, since these programs look for their files beside the name they were started by. */
static bool add_launcher(struct tree *tree, const struct layout *layout, const char *tool,
                         const char *home, struct error *err)
{
	const char *best = NULL;
	array_each (entry, &tree->index) {
		if (entry->type == ENTRY_FILE || !str_eq(path_base(entry->path), tool) ||
		    !str_matches("nsight-* *[Ss]anitizer/*", entry->path))
			continue;
		if (!best || remoteness(entry->path, home, layout) < remoteness(best, home, layout))
			best = entry->path;
	}
	auto_free char *path = path_join("bin", tool);
	if (!best || tree_has(tree, path))
		return true;
	auto_free char *quoted = str_shell_quote(best);
	auto_free char *script =
	        xasprintf("#!/bin/sh\nexec \"$(dirname \"$0\")\"/../%s \"$@\"\n", quoted);
	return tree_add_text(tree, path, true, script, err);
}

static bool add_launchers(struct tree *tree, const struct layout *layout, struct error *err)
{
	static const struct {
		const char *tool, *home;
	} launchers[] = { { "ncu", "nsight-compute*" },
		          { "ncu-ui", "nsight-compute*" },
		          { "nsys", "nsight-systems*" },
		          { "nsys-ui", "nsight-systems*" },
		          { "compute-sanitizer", "*" } };
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++)
		if (!add_launcher(tree, layout, launchers[i].tool, launchers[i].home, err))
			return false;
	return true;
}

/* Programs ask the loader for a library by its soname. Some archives leave that link to ldconfig,
 * which never runs here. */
static bool add_soname_links(struct tree *tree, const char *lib, struct error *err)
{
	for (size_t i = 0, placed = tree->index.count; i < placed; i++) {
		const struct entry *entry = &tree->index.items[i];
		const char *name = path_within(entry->path, lib);
		/* A file of a shared root is an absolute link. */
		bool is_alias = entry->type == ENTRY_LINK && *entry->value != '/';
		if (is_alias || !name || strchr(name, '/') || !strstr(name, ".so"))
			continue;
		auto_free char *file = path_join(tree->dir, entry->path);
		auto_binary library = { 0 };
		if (!binary_try_read(&library, file, false) || !library.soname ||
		    !str_is_name(library.soname))
			continue;
		/* Never under another library's name, such as the driver's. */
		size_t stem = (size_t)(strstr(name, ".so") - name) + strlen(".so");
		auto_free char *link = path_join(lib, library.soname);
		if (strncmp(name, library.soname, stem) == 0 &&
		    !tree_add_link_to(tree, link, entry->path, err))
			return false;
	}
	return true;
}

/* One for each library that can be linked, named as NVIDIA's are: cudart-12.4.pc. */
static bool add_pkgconfig(struct tree *tree, const struct layout *layout, const char *lib,
                          const char *home, struct error *err)
{
	auto_free char *dir = path_join(tree->dir, lib);
	auto_free char *release = version_text(layout->toolkit, 2);
	auto_strlist libraries = { 0 };
	path_glob(dir, "lib*.so", &libraries);
	path_glob(dir, "stubs/libcuda.so", &libraries);
	path_glob(dir, "stubs/libnvidia-ml.so", &libraries);
	strlist_each (library, &libraries) {
		const char *file = path_base(library) + strlen("lib");
		auto_free char *name = xstrndup(file, strlen(file) - strlen(".so"));
		auto_free char *module =
		        str_eq(name, "nvToolsExt") ? xstrdup(name) : str_lower(xstrdup(name));
		auto_free char *path = xasprintf("%s/pkgconfig/%s-%s.pc", lib, module, release);
		auto_free char *plain = xasprintf(
		        "libdir=\nincludedir=\n\nName: %s\nDescription: %s of CUDA\nVersion: %s\nLibs: -L${libdir} -l%s\nCflags: -I${includedir}\n",
		        module, name, release, name);
		auto_free char *text = mend_pkgconfig(plain, home, layout->target);
		if (!tree_has(tree, path) && !tree_add_text(tree, path, false, text, err))
			return false;
	}
	return true;
}

static char *version_json(const struct recipe *recipe)
{
	auto_free char *version = version_text(recipe->record.version, VERSION_PARTS);
	json_auto_t *top =
	        json_pack("{s:{s:s,s:s}}", "cuda", "name", "CUDA SDK", "version", version);
	array_each (component, &recipe->record.components) {
		auto_free char *number =
		        xstrndup(component->version, strcspn(component->version, "+"));
		auto_free char *key = str_substitute(component->name, "-", "_");
		if (!json_object_get(top, key))
			json_object_set_new(
			        top, key,
			        json_pack("{s:s,s:s}", "name", component->name, "version", number));
	}
	auto_free char *text = json_dumps(top, JSON_INDENT(3));
	/* Scripts that read it with grep expect NVIDIA's blank before each colon. */
	auto_free char *spaced = str_substitute(str_or(text, "{}"), "\": ", "\" : ");
	return xasprintf("%s\n", spaced);
}

bool fittings_add(struct tree *tree, const struct layout *layout, const struct recipe *recipe,
                  const char *home, struct error *err)
{
	for (size_t i = 0, placed = tree->index.count; i < placed; i++) {
		auto_free char *path = xstrdup(tree->index.items[i].path);
		auto_free char *alias = layout_alias(layout, path);
		if (alias && !tree_add_link_to(tree, alias, path, err))
			return false;
	}
	auto_free char *include = xasprintf("targets/%s/include", layout->target);
	auto_free char *lib = xasprintf("targets/%s/lib", layout->target);
	auto_free char *json = version_json(recipe);
	if (!add_soname_links(tree, lib, err))
		return false;
	tree_drop_dangling_links(tree);
	return add_launchers(tree, layout, err) &&
	       (!home || add_pkgconfig(tree, layout, lib, home, err)) &&
	       tree_add_link(tree, "include", include, err) &&
	       tree_add_link(tree, "lib64", lib, err) &&
	       tree_add_text(tree, "version.json", false, json, err);
}
