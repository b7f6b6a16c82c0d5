/* CMakeLists.txt and the files that it includes. */
#include "project/reader.h"

#include "base/environ.h"
#include "base/path.h"

#include <ctype.h>

struct command {
	char *name; /* lower case */
	char *text; /* between its brackets, without comments */
	struct strlist words;
};

static void command_release(struct command *command)
{
	free(command->name);
	free(command->text);
	strlist_release(&command->words);
	*command = (struct command){ 0 };
}

/* What follows the comment at `at`, which is #[[...]] or the rest of a line. */
static const char *after_comment(const char *at)
{
	size_t equals = at[1] == '[' ? strspn(at + 2, "=") : 0;
	if (at[1] != '[' || at[2 + equals] != '[')
		return at + strcspn(at, "\n");
	auto_free char *close = xasprintf("]%.*s]", (int)equals, at + 2);
	const char *end = strstr(at, close);
	return end ? end + strlen(close) : at + strlen(at);
}

static const char *read_arguments(struct strbuf *text, const char *at)
{
	bool quoted = false;
	for (int depth = 1; *at;) {
		if (*at == '#' && !quoted) {
			at = after_comment(at);
			continue;
		}
		if (*at == '\\' && at[1])
			strbuf_putc(text, *at++);
		else if (*at == '"')
			quoted = !quoted;
		else if (!quoted)
			depth += (*at == '(') - (*at == ')');
		if (!depth)
			return at + 1;
		strbuf_putc(text, (char)(*at == '\n' || *at == '\r' ? ' ' : *at));
		at++;
	}
	return at;
}

/* Returns what follows the next command, and sets *start to its name; NULL at the end. */
static const char *next_command(struct command *command, const char *at, const char **start)
{
	command_release(command);
	while (*at) {
		size_t length = 0;
		while (isalnum((unsigned char)at[length]) || at[length] == '_')
			length++;
		const char *open = length ? at + length + strspn(at + length, " \t") : at;
		if (length && *open == '(') {
			struct strbuf text = { 0 };
			const char *end = read_arguments(&text, open + 1);
			*start = at;
			command->name = str_lower(xstrndup(at, length));
			command->text = strbuf_detach(&text);
			/* A cached variable's help may name any target or path. */
			char *help = strstr(command->text, " CACHE ");
			if (help)
				*help = '\0';
			strlist_words(&command->words, command->text, " \t\";");
			return end;
		}
		at = *at == '#' ? after_comment(at) : at + (length ? length : 1);
	}
	return NULL;
}

static bool follow_block(struct conditions *conditions, const struct command *command,
                         const struct strlist *options)
{
	const char *name = command->name;
	if (str_eq(name, "if"))
		conditions_if(conditions, truth_of(command->text, options, IS_UNKNOWN));
	else if (str_eq(name, "elseif"))
		conditions_else_if(conditions, truth_of(command->text, options, IS_UNKNOWN));
	else if (str_eq(name, "else"))
		conditions_else_if(conditions, IS_TRUE);
	else if (str_has_word("function macro", name))
		conditions_if(conditions, IS_UNKNOWN);
	else if (str_has_word("endif endfunction endmacro", name))
		conditions_end(conditions);
	else
		return false;
	return true;
}

static void note_option(struct reading *reading, const struct command *command)
{
	enum {
		MOST_OPTIONS = 2000
	};
	const char *name = row_field(&command->words, 0);
	const char *last =
	        command->words.count > 1 ? command->words.items[command->words.count - 1] : "";
	bool has_default = !str_ends(str_trim(command->text), "\"");
	if (!env_get(&reading->options, name) && reading->options.count < MOST_OPTIONS &&
	    !strchr(name, '='))
		env_set(&reading->options, name, has_default ? last : "OFF");
}

static void note_package(struct file *file, const struct command *command)
{
	const struct strlist *words = &command->words;
	auto_free char *name = str_lower(xstrdup(row_field(words, 0)));
	const char *library = part_of_cmake_package(name);
	/* A build that does not find such a library often goes on for the CPU alone, in silence. */
	if (library && file->certainty == MAYBE)
		file->certainty = CERTAIN;
	if (library)
		note_linked(file, library, "looks for", row_field(words, 0));
	/* The Torch of Lua had a package of that name too, which projects look for as an option. */
	if (str_eq(name, "torch") && !file->standing.is_example && strlist_has(words, "REQUIRED")) {
		note_framework(file, FRAMEWORK_TORCH);
		note_first(file, &file->reading->facts->finds_torch, "looks for PyTorch");
	}
	if (!str_has_word("cuda cudatoolkit", name))
		return;
	note_cuda(file, "finds the CUDA toolkit");
	struct version least;
	const char *rest = version_scan(row_field(words, 1), &least);
	if (!rest)
		return;
	auto_free char *number = version_text(least, 2);
	const char *upper = str_after(rest, "...");
	auto_free char *most = version_text(version_of(upper ? upper + (*upper == '<') : NULL), 2);
	auto_free char *range = NULL;
	if (strlist_has(words, "EXACT"))
		range = xstrdup(number);
	else if (upper && *most)
		range = xasprintf(">=%s,%s%s", number, *upper == '<' ? "<" : "<=", most);
	else
		range = xasprintf(">=%s", number);
	note_limit(file, spec_of(range), "asks for CUDA %s", range);
}

static void note_words(struct file *file, const struct command *command)
{
	bool links =
	        str_has_word("target_link_libraries link_libraries find_library", command->name);
	bool given = env_get(&file->reading->given, "CMAKE_CUDA_ARCHITECTURES");
	bool in_targets = false;
	strlist_each (word, &command->words) {
		const char *target = strstr(word, "CUDA::");
		auto_free char *name = target ? xstrndup(target + strlen("CUDA::"),
		                                         strcspn(target + strlen("CUDA::"), ">)"))
		                              : NULL;
		/* The old FindCUDA has variables such as CUDA_cublas_LIBRARY. */
		const char *old = str_ends(word, "}") && strstr(word, "_LIBRAR")
		                          ? str_after(word, "${CUDA_")
		                          : NULL;
		if (old && strstr(old, "_LIBRAR"))
			name = str_lower(xstrndup(old, (size_t)(strstr(old, "_LIBRAR") - old)));
		if (name || links)
			note_link(file, name ? name : word);
		if (in_targets && !given)
			note_target_list(file, word);
		if (str_matches("*CUDA_ARCHITECTURES *CUDA_ARCH_LIST CUDA_ARCH_BIN", word))
			in_targets =
			        !str_has_word("REMOVE_ITEM FILTER FIND", command->words.items[0]);
		else if (!isdigit((unsigned char)*word) && !str_eq(word, "native"))
			in_targets = false;
	}
}

static void note_command(struct file *file, const struct command *command)
{
	if (str_has_word("message foreach", command->name))
		return;
	if (str_eq(command->name, "option")) {
		note_option(file->reading, command);
		return;
	}
	if (str_eq(command->name, "find_package"))
		note_package(file, command);
	if (str_has_word("project enable_language", command->name) &&
	    strlist_has(&command->words, "CUDA"))
		note_cuda(file, "builds CUDA code");
	auto_free char *line = xasprintf("%s(%s)", command->name, command->text);
	note_words(file, command);
	note_build_line(file, line);
}

void read_cmake(struct file *file)
{
	CLEANUP(command_release) struct command command = { 0 };
	const char *counted = file->text;
	const char *start = NULL;
	/* These name what may be looked for, or another machine. */
	if (str_matches("Find*.cmake *[Tt]oolchain*.cmake", path_base(file->name)))
		return;
	if (str_ends(file->name, ".cmake")) /* Whether it is included is not known. */
		conditions_if(&file->conditions, IS_UNKNOWN);
	file->line = 1;
	for (const char *at = file->text; (at = next_command(&command, at, &start));) {
		for (; counted < start; counted++)
			file->line += *counted == '\n';
		file->certainty = conditions_now(&file->conditions);
		if (!follow_block(&file->conditions, &command, &file->reading->options))
			note_command(file, &command);
	}
}
