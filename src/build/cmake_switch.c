#include "build/cmake_switch.h"

#include "base/fs.h"
#include "base/report.h"
#include "project/buildtrees.h"

enum {
	CACHE_LIMIT = 16 << 20
};

struct move {
	struct strlist from; /* the spellings of the old toolkit's directory */
	const char *to;
};

static bool names_old_toolkit(const struct move *move, const char *entry)
{
	strlist_each (old, &move->from)
		if (strstr(entry, old))
			return true;
	return false;
}

/* Whether it is what CMake found or chose by itself. `help` is the comment above the entry. */
static bool is_forgotten(const struct move *move, const char *help, const char *entry)
{
	if (str_after(entry, "CMAKE_CUDA_ARCHITECTURES:"))
		return str_eq(help, "//CUDA architectures\n");
	if (str_matches("CUDA_VERSION:* CUDA_TOOLKIT_ROOT_DIR* CUDA_TOOLKIT_TARGET_DIR*", entry))
		return true;
	auto_free char *key = xstrndup(entry, strcspn(entry, "="));
	bool is_users = strstr(help, "specified on the command line") &&
	                !str_after(key, "CMAKE_CUDA_COMPILER:");
	return !is_users && names_old_toolkit(move, entry) &&
	       str_matches("*:FILEPATH *:PATH *:INTERNAL", key);
}

/* In one pass, since the new directory's name may begin with the old one's. */
static char *with_new_toolkit(const struct move *move, const char *entry)
{
	struct strbuf text = { 0 };
	while (*entry) {
		const char *rest = NULL;
		strlist_each (old, &move->from)
			if (!rest && str_after(entry, old) && strchr("/; \"", entry[strlen(old)]))
				rest = entry + strlen(old);
		if (rest)
			strbuf_puts(&text, move->to);
		else
			strbuf_putc(&text, *entry);
		entry = rest ? rest : entry + 1;
	}
	return strbuf_detach(&text);
}

static char *switched_cache(const struct move *move, const char *cache)
{
	auto_strlist lines = { 0 };
	auto_strbuf help = { 0 };
	struct strbuf text = { 0 };
	strlist_split(&lines, cache, '\n');
	strlist_each (line, &lines) {
		if (str_after(line, "//")) {
			strbuf_printf(&help, "%s\n", line);
			continue;
		}
		auto_free char *entry = with_new_toolkit(move, line);
		if (!is_forgotten(move, strbuf_text(&help), line))
			strbuf_printf(&text, "%s%s\n", strbuf_text(&help), entry);
		strbuf_release(&help);
	}
	return strbuf_detach(&text);
}

/* Without this file of its own, CMake examines the compiler again. */
static bool set_compiler_facts_aside(const char *dir, struct error *err)
{
	auto_strlist files = { 0 };
	path_glob(dir, "CMakeFiles/*/CMakeCUDACompiler.cmake", &files);
	strlist_each (file, &files) {
		auto_free char *aside = xasprintf("%s.old", file);
		if (!fs_rename(file, aside, err))
			return false;
	}
	return true;
}

static bool switch_tree(const struct build_tree *tree, const char *to, struct error *err)
{
	auto_strbuf cache = { 0 };
	auto_free char *dir = path_parent(tree->record);
	auto_free char *bin = path_parent(tree->nvcc);
	auto_free char *spelt = path_parent(bin);
	struct move move = { .to = to };
	/* /usr is the start of every other path too. */
	if (str_ends(tree->nvcc, "/bin/nvcc") && !str_has_word("/ /usr /usr/local", spelt))
		strlist_add(&move.from, spelt);
	else
		strlist_add(&move.from, tree->nvcc);
	if (tree->home && !str_eq(tree->home, "/usr"))
		strlist_add_once(&move.from, tree->home);
	bool done = fs_read(tree->record, CACHE_LIMIT, &cache, err);
	auto_free char *text = switched_cache(&move, strbuf_text(&cache));
	strlist_release(&move.from);
	return done && set_compiler_facts_aside(dir, err) &&
	       fs_write_text(tree->record, text, 0644, err);
}

bool cmake_trees_switch(const struct session *before, struct error *err)
{
	auto_session now = { 0 };
	auto_build_trees trees = { 0 };
	build_trees_find(&trees, context_workspace(before->context));
	if (!trees.count || !before->selection.toolkit.name)
		return true;
	if (!session_open(&now, before->context, NULL, err))
		return false;
	session_activate_quietly(&now);
	const char *targets = env_get(&now.active.env, "CUDAARCHS");
	bool has_new_targets =
	        targets && !str_eq(targets, env_get(&before->active.env, "CUDAARCHS"));
	array_each (tree, &trees) {
		/* A tree for some third toolkit is no part of this build. */
		if (!str_ends(tree->record, "/CMakeCache.txt") ||
		    build_tree_is_stale(tree, &before->selection.toolkit))
			continue;
		bool has_new_toolkit = build_tree_is_stale(tree, &now.selection.toolkit);
		if (!has_new_toolkit && !has_new_targets)
			continue;
		if (!switch_tree(tree, env_get(&now.active.env, "CUDA_HOME"), err))
			return false;
		report(REPORT_INFO, "%s now follows %s%s, and keeps your options", tree->record,
		       has_new_toolkit ? "CUDA " : "the key 'arch'",
		       has_new_toolkit ? now.selection.toolkit.title : "");
	}
	return true;
}
