#include "source/gcc.h"

#include "base/path.h"
#include "source/conda_client.h"
#include "source/conda_fetch.h"

static bool keeps(const char *path)
{
	/* The specs file is where the run path comes from. */
	if (str_matches(
	            "*/specs */plugin/* */install-tools/* */finclude/* */cc1obj* */f951 lib/gcc/*.so lib/gcc/*.so.*",
	            path))
		return false;
	/* These two are gcc's own; the rest of that directory patches another glibc's headers. */
	if (strstr(path, "/include-fixed/"))
		return str_ends(path, "limits.h");
	return str_matches(
	        "bin/*-gcc bin/*-g++ lib/gcc/* libexec/gcc/* *-linux-gnu/include/c++/* "
	        "*-linux-gnu/lib/*.a *-linux-gnu/lib/*.o *-linux-gnu/lib/*.spec licenses/*",
	        path);
}

char *gcc_home(const char *root, int major)
{
	return xasprintf("%s/compilers/gcc-%d", root, major);
}

static bool add_package(struct store *store, struct tree *tree, const struct component *component,
                        struct error *err)
{
	auto_index index = { 0 };
	auto_free char *dir = compose_open_component(store, component, &index, err);
	if (!dir)
		return false;
	array_each (entry, &index) {
		auto_free char *source = path_join(dir, entry->path);
		auto_free char *path = path_within(entry->path, "licenses")
		                               ? xasprintf("licenses/%s/%s", component->name,
		                                           path_base(entry->path))
		                               : path_join("conda", entry->path);
		if (tree_has(tree, path))
			continue;
		/* Never a link into a shared store: gcc finds its parts through its real path. */
		if (!(entry->type == ENTRY_LINK ? tree_add_link(tree, path, entry->value, err)
		                                : tree_add_shared(tree, path, source, entry, err)))
			return false;
	}
	return true;
}

static bool add_driver(struct tree *tree, const char *name, const char *home, struct error *err)
{
	auto_strlist real = { 0 };
	auto_free char *pattern = xasprintf("conda/bin/*-conda-linux-gnu-%s", name);
	path_glob(tree->dir, pattern, &real);
	if (!real.count)
		return error_set(err, "conda's packages hold no %s", name);
	const char *program = path_base(real.items[0]);
	auto_free char *quoted = str_shell_quote(home);
	/* Debian keeps some headers and start files in a directory per processor. */
	auto_free char *script = xasprintf(
	        "#!/bin/sh\n"
	        "home=%s arch=%.*s-linux-gnu\n"
	        "exec \"$home/conda/bin/%s\" --sysroot=/ -B\"$home/system/\" -B\"/usr/lib/$arch/\" -B/usr/lib64/ \\\n"
	        "\t-idirafter \"/usr/include/$arch\" \"$@\"\n",
	        quoted, (int)strcspn(program, "-"), program, program);
	auto_free char *path = path_join("bin", name);
	return tree_add_text(tree, path, true, script, err);
}

/* Linker scripts that lead to the system's shared libraries. What a system libstdc++ that is older
 * than the compiler lacks is linked statically, as Red Hat's toolsets do. */
static bool add_system_libraries(struct tree *tree, struct error *err)
{
	return tree_add_text(tree, "system/libstdc++.so", false,
	                     "INPUT(-l:libstdc++.so.6 -l:libstdc++.a)\n", err) &&
	       tree_add_text(tree, "system/libgcc_s.so", false, "GROUP(-l:libgcc_s.so.1 -lgcc)\n",
	                     err) &&
	       tree_add_text(tree, "system/libgomp.so", false, "INPUT(-l:libgomp.so.1)\n", err) &&
	       tree_add_text(tree, "system/libatomic.so", false, "INPUT(-l:libatomic.so.1)\n", err);
}

bool gcc_compose(struct store *store, const char *home, const struct components *components,
                 struct error *err)
{

	auto_free char *stage = store_stage(store);
	auto_tree tree = { 0 };
	if (!tree_create(&tree, stage, err))
		return false;
	array_each (component, components)
		if (!add_package(store, &tree, component, err))
			return false;
	struct record record = { .source = SOURCE_GCC, .components = *components };
	return add_driver(&tree, "gcc", home, err) && add_driver(&tree, "g++", home, err) &&
	       add_system_libraries(&tree, err) &&
	       compose_keep_users_files(&tree, home, true, err) &&
	       compose_publish(store, &tree, &record, home, err);
}

char *gcc_script_at(const char *text, const char *home)
{
	const char *rest = str_after(text, "#!/bin/sh\nhome=") ? strstr(text, " arch=") : NULL;
	auto_free char *quoted = str_shell_quote(home);
	return rest ? xasprintf("#!/bin/sh\nhome=%s%s", quoted, rest) : NULL;
}

static bool list_packages(struct source_query *query, int major, struct components *components,
                          struct error *err)
{
	auto_strlist specs = { 0 };
	auto_components packages = { 0 };
	array_each (locked, &lockfile_platform(query->lock, query->platform)->compiler)
		strlist_take(&specs, conda_exact_spec(locked));
	if (!specs.count)
		strlist_addf(&specs, "gxx_impl_%s=%d", conda_subdir(query->platform), major);
	if (!conda_solve(query->settings, query->platform, &specs, &packages, err))
		return error_wrap(err, "cannot get gcc %d from conda-forge", major);
	array_each (package, &packages) {
		package->part = xstrdup(PART_GCC);
		package->source = SOURCE_GCC;
		if (str_matches("gcc_impl_* gxx_impl_* libgcc-devel_* libstdcxx-devel_*",
		                package->name))
			components_add(components, package);
	}
	return true;
}

static char *stored_name(const char *path)
{
	return keeps(path) ? xstrdup(path) : NULL;
}

static bool fetch_packages(struct store *store, struct components *components, struct error *err)
{
	return conda_fetch(store, components, stored_name, err);
}

/* Its packages make a tree of their own, in gcc_compose(). */
const struct source gcc_source = {
	.id = SOURCE_GCC,
	.compiler = list_packages,
	.fetch = fetch_packages,
	.placement = { layout_place },
};

bool gcc_is_on_offer(const struct settings *settings)
{
	auto_free char *client = conda_client(settings);
	/* Our gcc relies on the system's C library and linker. */
	return client && settings_allows(settings, SOURCE_GCC) &&
	       path_exists("/usr/include/stdio.h");
}
