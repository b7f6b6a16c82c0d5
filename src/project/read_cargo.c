/* Cargo: the crates in Cargo.toml, and what build.rs tells the compiler and the linker. */
#include "project/pins.h"
#include "project/words.h"

/* The tables of dependencies stand at the top, and under the workspace and each target. */
static void walk_manifest(struct file *file, const struct node *table)
{
	bool lists_crates =
	        str_has_word("dependencies build-dependencies", str_or(table->key, "-"));
	array_each (item, table) {
		const char *crate = str_or(node_text(item, "package"), str_or(item->key, ""));
		file->line = item->line;
		if (!lists_crates)
			walk_manifest(file, item);
		else if (words_have(WORDS_CUDA_CRATE, crate))
			note_first(file, &file->reading->facts->cuda, "depends on the crate %s",
			           crate);
	}
}

static void read_build_script(struct file *file)
{
	static const char link[] = "rustc-link-lib=";
	auto_lines lines = { 0 };
	for (char *line; (line = lines_next(&lines, file, false));) {
		line = str_trim(line);
		if (str_after(line, "//"))
			continue;
		auto_strlist words = { 0 };
		const char *linked = str_after(strstr(line, link), link);
		auto_free char *value = linked ? xstrndup(linked, strcspn(linked, "\"")) : NULL;
		strlist_words(&words, value, "="); /* A kind, such as "static", may come first. */
		if (words.count)
			note_link(file, words.items[words.count - 1]);
		if (strstr(line, ".cuda(true)"))
			note_cuda(file, "builds CUDA code");
		note_build_line(file, line);
	}
}

void read_cargo(struct file *file)
{
	auto_node top = { 0 };
	if (str_ends(file->name, ".rs"))
		read_build_script(file);
	else if (parse_document(&top, file, toml_parse))
		walk_manifest(file, &top);
}
