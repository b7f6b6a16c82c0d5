#include "source/gcc_tree.h"

#include "base/fs.h"

#include <sys/utsname.h>

#define SCRIPT_START "#!/bin/sh\nhome="

struct compiler_tree {
	struct tree tree;
	const char *home;
	bool from_conda;
};

char *gcc_home(const char *root, int major)
{
	return xasprintf("%s/compilers/gcc-%d", root, major);
}

/* A link for the linker leads to a library that another package holds. If that is the system's, a
 * script finds it there. If not, what was linked would not start, so the static one is left to
 * serve. */
static bool add_linker_link(struct compiler_tree *compiler, const struct entry *link,
                            struct error *err)
{
	auto_free char *destination = link_destination(link->path, link->value);
	auto_free char *path = path_join("system", path_base(link->path));
	auto_free char *script = xasprintf("INPUT(-l:%s)\n", path_base(link->value));
	const char *below = str_after(destination, "usr/");
	bool on_system =
	        destination && (path_has("/", destination) || (below && path_has("/", below)));
	return !on_system || tree_has(&compiler->tree, path) ||
	       tree_add_text(&compiler->tree, path, false, script, err);
}

/* glibc's linker scripts name its static parts by their place in /usr. NULL for any other file. */
static char *script_without_directories(const char *source)
{
	auto_free char *text = str_matches("*/libc.so */libm.so */libm.a */libpthread.so", source)
	                               ? fs_read_text(source, 4096)
	                               : NULL;
	auto_strlist words = { 0 };
	if (!str_after(text, "/* GNU ld script"))
		return NULL;
	strlist_split(&words, text, ' ');
	for (size_t i = 0; i < words.count; i++)
		if (str_fits("/*.a", words.items[i]))
			str_replace(&words.items[i], xstrdup(path_base(words.items[i])));
	return strlist_join(&words, " ");
}

static bool add_entry(struct compiler_tree *compiler, const char *path, const char *dir,
                      const struct entry *entry, struct error *err)
{
	if (entry->type == ENTRY_LINK) {
		bool for_linker =
		        str_fits("lib*.so", path_base(path)) &&
		        (strchr(entry->value, '/') || !str_fits("*plugin*", entry->value));
		if (for_linker && !compiler->from_conda)
			return add_linker_link(compiler, entry, err);
		return tree_add_link(&compiler->tree, path, entry->value, err);
	}
	auto_free char *source = path_join(dir, entry->path);
	auto_free char *script = compiler->from_conda ? NULL : script_without_directories(source);
	if (script)
		return tree_add_text(&compiler->tree, path, false, script, err);
	/* Never a link into a shared store: gcc finds its parts through its real path. */
	return tree_add_shared(&compiler->tree, path, source, entry, err);
}

static bool add_package(struct store *store, struct compiler_tree *compiler,
                        const struct component *component, struct error *err)
{
	auto_index index = { 0 };
	auto_free char *dir = compose_open_component(store, component, &index, err);
	if (!dir)
		return false;
	/* gcc's own links in there would keep the C library's directories from being made. */
	bool owns_sysroot = str_matches("sysroot_* kernel-headers_*", component->name);
	array_each (entry, &index) {
		auto_free char *path =
		        path_within(entry->path, "licenses")
		                ? xasprintf("licenses/%s/%s", component->name,
		                            path_base(entry->path))
		                : xasprintf("%s%s", compiler->from_conda ? "conda/" : "",
		                            entry->path);
		if (tree_has(&compiler->tree, path) || (!owns_sysroot && strstr(path, "/sysroot/")))
			continue;
		if (!add_entry(compiler, path, dir, entry, err))
			return false;
	}
	return true;
}

/* Its path in the tree, or NULL. */
static char *find_program(const struct compiler_tree *compiler, const char *name)
{
	static const char *const places[] = { "conda/bin/*-conda-linux-gnu-@",
		                              "opt/rh/*/root/usr/bin/@", "usr/bin/@-[0-9]*",
		                              "usr/bin/@" };
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		auto_free char *pattern = str_substitute(places[i], "@", name);
		auto_strlist found = { 0 };
		path_glob(compiler->tree.dir, pattern, &found);
		strlist_each (path, &found)
			if (path_is_program(path))
				return xstrdup(path_within(path, compiler->tree.dir));
	}
	return NULL;
}

static bool has_sysroot(const struct compiler_tree *compiler)
{
	auto_strlist found = { 0 };
	path_glob(compiler->tree.dir, "conda/*-linux-gnu/sysroot/usr/include/stdio.h", &found);
	return found.count;
}

/* Debian keeps some headers and start files in a directory per processor. */
static const char *driver_flags(const struct compiler_tree *compiler)
{
	if (!compiler->from_conda)
		return " -B\"$home/system/\" -B\"$home/usr/bin/\" -B\"$home/usr/lib/$arch/\" -B\"$home/usr/lib64/\" \\\n"
		       "\t-idirafter \"$home/usr/include/$arch\" -idirafter \"$home/usr/include\"";
	if (has_sysroot(compiler))
		return " --sysroot=\"$home/conda/${arch%%-*}-conda-linux-gnu/sysroot\" -B\"$home/system/\" \\\n"
		       "\t-specs=\"$home/system/own.specs\"";
	return " --sysroot=/ -B\"$home/system/\" -B\"/usr/lib/$arch/\" -B/usr/lib64/ \\\n"
	       "\t-idirafter \"/usr/include/$arch\"";
}

static bool add_script(struct compiler_tree *compiler, const char *name, const char *program,
                       const char *flags, struct error *err)
{
	static const char own_libraries[] =
	        "export LD_LIBRARY_PATH=\"$home/usr/lib/$arch:$home/usr/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n";
	struct utsname host;
	uname(&host);
	auto_free char *home = str_shell_quote(compiler->home);
	auto_free char *quoted = str_shell_quote(program);
	auto_free char *script =
	        xasprintf(SCRIPT_START "%s arch=%s-linux-gnu\n%sexec \"$home\"/%s%s \"$@\"\n", home,
	                  host.machine, compiler->from_conda ? "" : own_libraries, quoted, flags);
	auto_free char *path = path_join("bin", name);
	return tree_add_text(&compiler->tree, path, true, script, err);
}

static bool add_scripts(struct compiler_tree *compiler, struct error *err)
{
	static const struct {
		const char *name, *program;
	} drivers[] = { { "g++", "g++" }, { "c++", "g++" }, { "gcc", "gcc" }, { "cc", "gcc" } };
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		auto_free char *program = find_program(compiler, drivers[i].program);
		if (!program)
			return error_set(err, "the compiler's packages hold no %s",
			                 drivers[i].program);
		if (!add_script(compiler, drivers[i].name, program, driver_flags(compiler), err))
			return false;
	}
	auto_strlist tools = { 0 };
	strlist_words(&tools, BINUTILS, " ");
	strlist_each (tool, &tools) {
		auto_free char *program = find_program(compiler, tool);
		if (program && !add_script(compiler, tool, program, "", err))
			return false;
	}
	return true;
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

/* The system's libraries may need a newer glibc than the one that is linked against. So gcc's own
 * are linked statically, and what other libraries need is left for the loader to find. */
static bool add_own_libraries(struct tree *tree, struct error *err)
{
	return tree_add_text(tree, "system/libstdc++.so", false, "INPUT(-l:libstdc++.a)\n", err) &&
	       tree_add_text(tree, "system/libgcc_s.so", false, "GROUP(-lgcc_eh -lgcc)\n", err) &&
	       tree_add_text(tree, "system/own.specs", false, "*link:\n+ --allow-shlib-undefined\n",
	                     err);
}

bool gcc_compose(struct store *store, const char *home, const struct components *components,
                 struct error *err)
{
	struct record record = { .source = components->count ? components->items[0].source
		                                             : SOURCE_GCC,
		                 .components = *components };
	struct compiler_tree compiler = { .home = home,
		                          .from_conda = record.source != SOURCE_DISTRIBUTION };
	auto_free char *stage = store_stage(store);
	bool made = tree_create(&compiler.tree, stage, err);
	array_each (component, components)
		made = made && add_package(store, &compiler, component, err);
	if (made && compiler.from_conda)
		made = has_sysroot(&compiler) ? add_own_libraries(&compiler.tree, err)
		                              : add_system_libraries(&compiler.tree, err);
	made = made && add_scripts(&compiler, err) &&
	       compose_keep_users_files(&compiler.tree, home, true, err) &&
	       compose_publish(store, &compiler.tree, &record, home, err);
	tree_release(&compiler.tree);
	return made;
}

char *gcc_script_at(const char *text, const char *home)
{
	const char *rest = str_after(text, SCRIPT_START) ? strstr(text, " arch=") : NULL;
	auto_free char *quoted = str_shell_quote(home);
	return rest ? xasprintf(SCRIPT_START "%s%s", quoted, rest) : NULL;
}
