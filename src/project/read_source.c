/* C, C++ and CUDA sources: what they include, and the APIs that a release removed or added. */
#include "project/reader.h"

struct scanner {
	struct file *file;
	struct conditions conditions;
	bool has_device_properties;
};

static const char *after_block_comment(struct file *file, const char *at)
{
	const char *end = strstr(at + 2, "*/");
	end = end ? end + 2 : at + strlen(at);
	for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
		file->line++;
	return end;
}

static const char *after_literal(const char *at)
{
	char quote = *at++;
	for (; *at && *at != '\n' && *at != quote; at++)
		at += *at == '\\' && at[1] && at[1] != '\n';
	return at + (*at == quote);
}

/* As for the preprocessor, a macro that nothing is known of is not defined. */
static enum truth truth_of_condition(const char *start, size_t length)
{
	auto_free char *text = xstrndup(start, length);
	char *comment = strstr(text, "//") ? strstr(text, "//") : strstr(text, "/*");
	if (comment)
		*comment = '\0';
	return truth_of(text, NULL, IS_FALSE);
}

/* `at` follows the #. Returns where to go on. */
static const char *read_directive(struct scanner *scanner, const char *at)
{
	struct conditions *conditions = &scanner->conditions;
	at += strspn(at, " \t");
	size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz");
	auto_free char *word = xstrndup(at, length);
	const char *rest = at + length + strspn(at + length, " \t");
	size_t rest_length = strcspn(rest, "\n");
	if (str_eq(word, "include") && (*rest == '<' || *rest == '"')) {
		auto_free char *header = xstrndup(rest + 1, strcspn(rest + 1, ">\"\n"));
		note_header(scanner->file, header);
		return rest + 1 + strlen(header) + (rest[1 + strlen(header)] == '"');
	}
	if (str_has_word("if ifdef", word))
		conditions_if(conditions, truth_of_condition(rest, rest_length));
	else if (str_eq(word, "ifndef")) /* A guard's name may have any word in it. */
		conditions_if(conditions, conditions->count
		                                  ? truth_not(truth_of_condition(rest, rest_length))
		                                  : IS_TRUE);
	else if (str_eq(word, "elif"))
		conditions_else_if(conditions, truth_of_condition(rest, rest_length));
	else if (str_eq(word, "else"))
		conditions_else_if(conditions, IS_TRUE);
	else if (str_eq(word, "endif"))
		conditions_end(conditions);
	scanner->file->certainty = conditions_now(conditions);
	return rest;
}

/* isalnum() would be most of the time that a large project takes. */
static inline bool is_name_character(char c)
{
	return (c >= 'a' && c <= 'z') || c == '_' || (c >= 'A' && c <= 'Z') ||
	       (c >= '0' && c <= '9');
}

static const char *after_name(const char *at)
{
	while (is_name_character(*at))
		at++;
	return at;
}

/* A texture reference is declared at the start of a line; elsewhere the word may be anybody's
 * template. */
static bool starts_declaration(const char *text, const char *at)
{
	const char *start = at;
	while (start > text && start[-1] != '\n')
		start--;
	start += strspn(start, " \t");
	return start == at || str_after(start, "static ") == at ||
	       str_after(start, "extern ") == at;
}

static const char *read_name(const struct scanner *scanner, const char *at)
{
	const struct file *file = scanner->file;
	const char *end = after_name(at);
	if (end - at == 3 && str_after(at, "cub::"))
		end = after_name(end + 2);
	const struct api_change *change = api_change_of(at, (size_t)(end - at));
	bool member = at > file->text && (at[-1] == '.' || at[-1] == '>');
	char spelt[40];
	size_t length = (size_t)(end - at);
	if (!change && length + 1 < sizeof(spelt) && member && scanner->has_device_properties) {
		spelt[0] = '.';
		memcpy(spelt + 1, at, length);
		change = api_change_of(spelt, length + 1);
	} else if (!change && length == strlen("texture") && end[strspn(end, " \t")] == '<') {
		memcpy(spelt, at, length);
		spelt[length] = '<';
		change = api_change_of(spelt, length + 1);
		if (change && !starts_declaration(file->text, at))
			change = NULL;
	}
	if (change)
		note_api(file, change);
	return end;
}

static bool may_use_cuda(const char *text)
{
	static const char *const signs[] = { "<cu",   "\"cu",        "cuda",  "<n",
		                             "\"n",   "Nv",          "cub::", "torch/",
		                             "ATen/", "tensorflow/", "xla/",  "onnx" };
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (strstr(text, signs[i]))
			return true;
	return false;
}

void read_source(struct file *file)
{
	bool is_cuda = str_ends(file->name, ".cu") || str_ends(file->name, ".cuh");
	file->line = 1;
	if (is_cuda)
		note_cuda(file, "is CUDA code");
	else if (!may_use_cuda(file->text))
		return;
	struct scanner scanner = { file, .has_device_properties =
		                                 strstr(file->text, "cudaDeviceProp") != NULL };
	bool line_start = true;
	for (const char *at = file->text; *at;) {
		char c = *at;
		if (c == ' ')
			at += strspn(at, " ");
		else if (is_name_character(c))
			at = read_name(&scanner, at);
		else if (c == '#' && line_start)
			at = read_directive(&scanner, at + 1);
		else if (c == '/' && at[1] == '/')
			at += strcspn(at, "\n");
		else if (c == '/' && at[1] == '*')
			at = after_block_comment(file, at);
		else if (c == '"' || c == '\'')
			at = after_literal(at);
		else
			at++;
		file->line += c == '\n';
		line_start = c == '\n' || (line_start && (c == ' ' || c == '\t'));
	}
	conditions_release(&scanner.conditions);
}
