/* environment.yml and pixi.toml. */
#include "project/pins.h"
#include "project/words.h"

/* `version` is what follows the name: "=11.6", "12.4.*", ">=12,<13" or "=2.1.2=py3.10_cuda11.8_0".
 */
static void note_package(struct file *file, enum testimony testimony, const char *name,
                         const char *version)
{
	const char *number = version + strspn(version, "= ");
	if (words_have(WORDS_CONDA_TOOLKIT, name))
		note_tested(file, testimony, version_of(number), 0);
	if (!str_has_word("pytorch pytorch-gpu", name))
		return;
	auto_free char *pinned = xstrndup(number, strcspn(number, "= "));
	auto_free char *requirement = xasprintf("torch%s%s", version_of(number).count ? "==" : "",
	                                        version_of(number).count ? pinned : number);
	pin_requirement(file, requirement,
	                &(struct pin_context){ PIN_REQUIRED, .any_build = true });
}

static void read_pip_list(struct file *file, const struct node *list)
{
	auto_strbuf indexes = { 0 };
	array_each (item, list)
		if (item->text && *item->text == '-')
			strbuf_printf(&indexes, "%s/", item->text);
	array_each (item, list) {
		file->line = item->line;
		if (item->text)
			pin_requirement(
			        file, item->text,
			        &(struct pin_context){ PIN_REQUIRED, .index = indexes.data });
	}
}

static void note_channel(const struct file *file, const char *text)
{
	const char *label = strstr(text, "label/cuda-");
	if (label)
		note_tested(file, TESTED_IN_CONDA, version_of(label + strlen("label/cuda-")), 0);
}

void read_conda_environment(struct file *file)
{
	auto_node top = { 0 };
	if (!parse_document(&top, file, yaml_parse))
		return;
	array_each (channel, node_at(&top, "channels")) {
		file->line = channel->line;
		note_channel(file, str_or(channel->text, ""));
	}
	array_each (item, node_at(&top, "dependencies")) {
		read_pip_list(file, node_at(item, "pip"));
		if (!item->text)
			continue;
		const char *spec =
		        strstr(item->text, "::") ? strstr(item->text, "::") + 2 : item->text;
		auto_free char *name = xstrndup(spec, strcspn(spec, "=<>!~ "));
		file->line = item->line;
		note_channel(file, item->text);
		note_package(file, TESTED_IN_CONDA, name, spec + strlen(name));
	}
}

/* The tables of dependencies stand at the top, and under each feature and target. */
static void walk_pixi(struct file *file, const struct node *table)
{
	array_each (item, table) {
		const char *key = str_or(item->key, "");
		const char *version = str_or(item->text, node_text(item, "version"));
		auto_free char *requirement = xasprintf("%s%s", key, version);
		file->line = item->line;
		if (str_eq(table->key, "pypi-dependencies"))
			pin_requirement(file, requirement,
			                &(struct pin_context){ PIN_REQUIRED,
			                                       .index = node_text(item, "index") });
		else if (str_ends(str_or(table->key, ""), "dependencies"))
			note_package(file, TESTED_IN_PIXI, key, version);
		else if (!str_matches("win* osx*", key))
			walk_pixi(file, item);
	}
}

void read_pixi(struct file *file)
{
	auto_node top = { 0 };
	if (parse_document(&top, file, toml_parse))
		walk_pixi(file, str_ends(file->name, "pyproject.toml") ? node_at(&top, "tool/pixi")
		                                                       : &top);
}
