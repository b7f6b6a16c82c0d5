/* What the authors build in: Dockerfiles, dev containers and CI workflows. */
#include "project/pins.h"

#include "base/environ.h"
#include "project/words.h"

#include <ctype.h>

/* 12.4 for "12.4.1-devel" or "12-4"; unknown for what has no minor version. */
static struct version release_at(const char *text)
{
	struct version version;
	const char *rest = version_scan(text, &version);
	if (rest && version.count == 1 && *rest == '-' && isdigit((unsigned char)rest[1]))
		return (struct version){ { version.part[0], version_of(rest + 1).part[0] }, 2 };
	return version.count >= 2 ? version : version_of(NULL);
}

void note_images(const struct file *file, enum testimony testimony, const char *text)
{
	static const char *const signs[] = { "/cuda:", "-cuda", ":cuda", "cuda-toolkit-",
		                             "cuda-nvcc-" };
	auto_strlist words = { 0 };
	strlist_words(&words, strstr(text, "cuda") ? text : NULL, " \t\n\"',");
	strlist_each (word, &words) {
		const char *cudnn = strstr(word, "cudnn");
		for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
			const char *at = strstr(word, signs[i]);
			if (at)
				note_tested(
				        file, testimony, release_at(at + strlen(signs[i])),
				        version_of(cudnn ? cudnn + strlen("cudnn") : NULL).part[0]);
		}
	}
}

/* Knows $NAME, ${NAME} and ${NAME:-default}. */
static char *expand(const char *text, const struct strlist *arguments)
{
	enum {
		LONGEST = 4096
	};
	struct strbuf out = { 0 };
	for (const char *dollar; out.length < LONGEST && (dollar = strchr(text, '$'));) {
		strbuf_add(&out, text, (size_t)(dollar - text));
		bool braced = dollar[1] == '{';
		const char *start = dollar + 1 + braced;
		size_t length = 0;
		while (isalnum((unsigned char)start[length]) || start[length] == '_')
			length++;
		auto_free char *name = xstrndup(start, length);
		const char *value = env_get(arguments, name);
		text = start + length;
		size_t inside = braced ? strcspn(text, "}") : 0;
		if (!str_empty(value))
			strbuf_puts(&out, value);
		else if (braced && str_after(text, ":-"))
			strbuf_add(&out, text + 2, inside - 2);
		text += inside + (braced && text[inside]);
	}
	strbuf_add(&out, text, strnlen(text, LONGEST));
	return strbuf_detach(&out);
}

void read_dockerfile(struct file *file)
{
	enum {
		MOST_ARGUMENTS = 200
	};
	auto_lines lines = { 0 };
	auto_strlist arguments = { 0 };
	for (char *line; (line = lines_next(&lines, file, true));) {
		auto_free char *text = expand(str_trim(strip_comment(line)), &arguments);
		auto_strlist words = { 0 };
		strlist_words(&words, text, " \t=\"'");
		const char *instruction = words.count ? str_lower(words.items[0]) : "";
		if (str_eq(instruction, "arg") && words.count > 2 &&
		    arguments.count < MOST_ARGUMENTS)
			env_set(&arguments, words.items[1], words.items[2]);
		else if (str_has_word("from run from:", instruction))
			note_images(file,
			            strstr(file->name, ".devcontainer") ? TESTED_IN_DEV_CONTAINER
			                                                : TESTED_IN_DOCKERFILE,
			            text);
	}
}

/* JSON with comments, of which only two kinds of line matter. */
void read_dev_container(struct file *file)
{
	auto_lines lines = { 0 };
	for (char *line; (line = lines_next(&lines, file, false));) {
		auto_strlist words = { 0 };
		strlist_words(&words, line, " \t\":,{}");
		if (str_after(str_trim(line), "//"))
			continue;
		note_images(file, TESTED_IN_DEV_CONTAINER, line);
		for (size_t i = 1; i < words.count; i++)
			if (words_have(WORDS_RELEASE_KEY, words.items[i - 1]))
				note_tested(file, TESTED_IN_DEV_CONTAINER,
				            release_at(words.items[i]), 0);
	}
}

static void walk(struct file *file, const struct node *node, const char *key)
{
	key = str_or(node->key, key);
	file->line = node->line;
	if (node->text && words_have(WORDS_RELEASE_KEY, key))
		note_tested(file, TESTED_IN_CI, release_at(node->text), 0);
	if (node->text && !str_eq(key, "name"))
		note_images(file, TESTED_IN_CI, node->text);
	array_each (item, node)
		if (!str_eq(item->key, "exclude"))
			walk(file, item, key);
}

void read_workflow(struct file *file)
{
	auto_node top = { 0 };
	if ((strcasestr(file->text, "cuda") || strstr(file->text, "gpu-arch")) &&
	    parse_document(&top, file, yaml_parse))
		walk(file, &top, "");
}
