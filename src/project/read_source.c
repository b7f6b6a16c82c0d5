/* C, C++ and CUDA sources: what they include, and the APIs that a release removed or added. */
#include "project/reader.h"

struct scanner {
	struct file *file;
	bool has_device_properties;
	struct strlist own; /* names of CUDA's that the file defines for itself */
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

static void note_own(struct scanner *scanner, const struct api *api)
{
	if (api)
		strlist_add_once(&scanner->own, api->name);
}

/* Code that has a branch for cuDNN 8 alone was last kept up with that. */
static void note_cudnn_test(const struct file *file, const char *condition, size_t length)
{
	auto_free char *text = xstrndup(condition, length);
	if (str_matches("*CUDNN_MAJOR?==?8* *CUDNN_MAJOR==8*", text) && !strchr(text, '9'))
		note_older_cudnn(file, "has a branch for cuDNN 8 alone");
}

/* `at` follows the #. Returns where to go on. */
static const char *read_directive(struct scanner *scanner, const char *at)
{
	struct conditions *conditions = &scanner->file->conditions;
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
	if (str_eq(word, "define"))
		note_own(scanner, api_named(rest, strcspn(rest, " \t(\r\n")));
	if (str_has_word("if elif", word) && memmem(rest, rest_length, "CUDNN", strlen("CUDNN")))
		note_cudnn_test(scanner->file, rest, rest_length);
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
	static const char *const specifiers[] = { "static ", "extern " };
	for (size_t i = 0; i < ARRAY_SIZE(specifiers); i++) {
		size_t length = strlen(specifiers[i]);
		if ((size_t)(at - text) >= length && str_after(at - length, specifiers[i]))
			at -= length;
	}
	while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
		at--;
	return at == text || at[-1] == '\n';
}

/* The table spells a member of cudaDeviceProp as ".name", and a template as "name<". */
static const struct api *api_spelt(const char *before, const char *name, size_t length,
                                   const char *after)
{
	auto_free char *spelt = xasprintf("%s%.*s%s", before, (int)length, name, after);
	return api_named(spelt, strlen(spelt));
}

static const char *read_name(struct scanner *scanner, const char *at)
{
	const struct file *file = scanner->file;
	const char *end = after_name(at);
	bool is_qualified = *end == ':' && (str_after(at, "cub::") || str_after(at, "thrust::"));
	if (is_qualified)
		end = after_name(end + 2);
	size_t length = (size_t)(end - at);
	bool is_member = at > file->text && (at[-1] == '.' || at[-1] == '>');
	const struct api *api = NULL;
	if (is_qualified || (at[0] == 'c' && at[1] == 'u') || (at[0] == 'C' && at[1] == 'U')) {
		api = api_named(at, length);
	} else if (length == strlen("texture") && end[strspn(end, " \t")] == '<') {
		api = starts_declaration(file->text, at) ? api_spelt("", at, length, "<") : NULL;
	} else if (scanner->has_device_properties && is_member) {
		api = api_spelt(".", at, length, "");
	} else if (scanner->has_device_properties && *end == ';') {
		note_own(scanner, api_spelt(".", at, length, ""));
	}
	if (api && !strlist_has(&scanner->own, api->name))
		note_api(file, api);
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
	strlist_release(&scanner.own);
}
