#include "nvcc/call.h"

#include "base/fs.h"

#include <ctype.h>

enum {
	FILE_LIMIT = 16 << 20,
	MOST_FILES = 256, /* They may name each other. */
};

/* The other options that take the next word, whatever it reads as. From nvcc 11.8 to 13.0; the
 * tests ask each real nvcc whether one is missing. */
static const char options_with_values[] =
        "-Xarchive --archive-options -arbin --archiver-binary -brief-diag --brief-diagnostics "
        "-Xcompiler --compiler-options -compress-mode --compress-mode -cudadevrt --cudadevrt "
        "-cudart --cudart -default-stream --default-stream -D --define-macro "
        "-ddp --dependency-drive-prefix -MF --dependency-output -MT --dependency-target-name "
        "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility "
        "-device-stack-protector --device-stack-protector -diag-error --diag-error "
        "-diag-suppress --diag-suppress -diag-warn --diag-warn -dopt --dopt -dp --drive-prefix "
        "-e --entries -fdevice-time-trace --fdevice-time-trace -fmad --fmad "
        "-frandom-seed --frandom-seed -ftemplate-backtrace-limit --ftemplate-backtrace-limit "
        "-ftemplate-depth --ftemplate-depth -ftz --ftz -I --include-path -idp --input-drive-prefix "
        "-jtd --jump-table-density -keep-dir --keep-dir -ldir --libdevice-directory -l --library "
        "-L --library-path -Xlinker --linker-options -m --machine -maxrregcount --maxrregcount "
        "-Xnvlink --nvlink-options -opt-info --optimization-info -O --optimize "
        "-odir --output-directory -include --pre-include -prec-div --prec-div -prec-sqrt --prec-sqrt "
        "-Xptxas --ptxas-options -qpp-config --qpp-config -rdc --relocatable-device-code "
        "-run-args --run-args -sanitize --sanitize -split-compile --split-compile "
        "-split-compile-extended --split-compile-extended "
        "-static-global-template-stub --static-global-template-stub -std --std "
        "-isystem --system-include -target-dir --target-directory -t --threads -time --time "
        "-U --undefine-macro -dQ --version-ident -Werror --Werror -Ofc --Ofast-compile "
        "-hls --host-linker-script "
        "-Xcudafe --cudafe-options -Xfatbin --fatbin-options -Xcicc --cicc-options -Xnvasm -Xnvdisasm";

static const struct {
	const char *names;
	enum option_kind kind;
} typed_options[] = {
	{ "-arch --gpu-architecture", OPTION_ARCH },
	{ "-code --gpu-code", OPTION_CODE },
	{ "-gencode --generate-code", OPTION_GENCODE },
	{ "-ccbin --compiler-bindir", OPTION_CCBIN },
};
static const char file_option[] = "-optf --options-file";
static const char output_option[] = "-o --output-file";
static const char language_option[] = "-x --x";

static const char *const phase_flags[] = {
	[PHASE_LINK] = "-link --link",
	[PHASE_DEVICE_LINK] = "-dlink --device-link",
	[PHASE_COMPILE] =
	        "-c --compile -dc --device-c -dw --device-w -lib --lib -fatbin --fatbin -cuda --cuda",
	[PHASE_ONE_TARGET] = "-ptx --ptx -cubin --cubin -optix-ir --optix-ir -ltoir --ltoir",
	[PHASE_PREPROCESS] =
	        "-E --preprocess -M --generate-dependencies -MM --generate-nonsystem-dependencies",
	[PHASE_QUESTION] =
	        "-V --version -h --help -code-ls --list-gpu-code -arch-ls --list-gpu-arch",
};

struct parser {
	struct nvcc_call *call;
	int files_read;
};

/* As nvcc reads an options file: double quotes group, and a backslash escapes. */
static bool split_file(const char *text, struct strlist *words)
{
	auto_strbuf word = { 0 };
	bool is_quoted = false;
	bool has_word = false;
	for (const char *at = text; *at; at++) {
		if (isspace((unsigned char)*at) && !is_quoted) {
			if (has_word)
				strlist_take(words, strbuf_detach(&word));
			has_word = false;
			continue;
		}
		has_word = true;
		if (*at == '"')
			is_quoted = !is_quoted;
		else if (*at == '\\' && at[1])
			strbuf_putc(&word, *++at);
		else
			strbuf_putc(&word, *at);
	}
	if (has_word)
		strlist_take(words, strbuf_detach(&word));
	return !is_quoted;
}

static bool read_words(struct parser *parser, char *const *words);

static bool read_files(struct parser *parser, const char *list)
{
	auto_strlist names = { 0 };
	strlist_words(&names, list, ",");
	strlist_each (name, &names) {
		auto_strlist words = { 0 };
		auto_free char *text =
		        ++parser->files_read <= MOST_FILES ? fs_read_text(name, FILE_LIMIT) : NULL;
		if (!text || !split_file(text, &words) || !read_words(parser, words.items))
			return false;
	}
	return true;
}

static enum option_kind kind_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(typed_options); i++)
		if (str_has_word(typed_options[i].names, name))
			return typed_options[i].kind;
	return OPTION_OTHER;
}

static bool takes_value(const char *name)
{
	return kind_of(name) != OPTION_OTHER || str_has_word(options_with_values, name) ||
	       str_has_word(file_option, name) || str_has_word(output_option, name) ||
	       str_has_word(language_option, name);
}

static void note_meaning(struct nvcc_call *call, const char *name, const char *value)
{
	for (size_t phase = call->phase; phase < ARRAY_SIZE(phase_flags); phase++)
		if (str_has_word(phase_flags[phase], name))
			call->phase = (enum nvcc_phase)phase;
	if (str_has_word(output_option, name))
		call->output = value;
	else if (str_has_word(language_option, name))
		call->all_inputs_are_cuda = str_eq(value, "cu");
	else if (str_has_word("-dryrun --dryrun", name))
		call->is_dry_run = true;
	else if (str_has_word("-run --run", name))
		call->runs_program = true;
	else if (str_has_word("-dlto --dlink-time-opt -lto --lto", name))
		call->has_lto = true;
	else if (str_has_word("-allow-unsupported-compiler --allow-unsupported-compiler", name))
		call->allows_any_compiler = true;
}

/* Reads the option at the start of `words`. Returns how many words it has, or 0 if it is broken. */
static size_t read_option(struct parser *parser, char *const *words)
{
	struct nvcc_call *call = parser->call;
	bool is_input = **words != '-' || str_eq(*words, "-");
	size_t length = is_input ? 0 : strcspn(*words, "=");
	auto_free char *name = xstrndup(*words, length);
	bool has_value = !is_input && takes_value(name);
	size_t count = has_value && !words[0][length] ? 2 : 1;
	if (!words[count - 1])
		return 0;
	size_t value_start = count == 1 && has_value ? length + 1 : 0;
	if (!is_input && str_has_word(file_option, name))
		return read_files(parser, words[count - 1] + value_start) ? count : 0;

	struct nvcc_option *option = array_push(&call->options);
	option->kind = is_input ? OPTION_INPUT : kind_of(name);
	option->origin = call->origins.count - 1;
	for (size_t i = 0; i < count; i++)
		strlist_add(&option->words, words[i]);
	if (is_input || has_value)
		option->value = option->words.items[count - 1] + value_start;
	if (!is_input)
		note_meaning(call, name, option->value);
	return count;
}

static bool read_words(struct parser *parser, char *const *words)
{
	for (size_t count = 0; words && *words; words += count) {
		count = read_option(parser, words);
		if (!count)
			return false;
	}
	return true;
}

static bool read_variable(struct parser *parser, const struct strlist *env, const char *variable)
{
	auto_strlist words = { 0 };
	strlist_words(&words, env ? env_get(env, variable) : NULL, " \t\n");
	array_push(&parser->call->origins)->variable = variable;
	return read_words(parser, words.items);
}

bool nvcc_call_parse(struct nvcc_call *call, char *const *arguments, const struct strlist *env)
{
	struct parser parser = { .call = call };
	if (!read_variable(&parser, env, PREPEND_VARIABLE))
		return false;
	for (size_t count = 0; arguments && *arguments; arguments += count) {
		struct nvcc_origin *origin = array_push(&call->origins);
		count = read_option(&parser, arguments);
		if (!count)
			return false;
		for (size_t i = 0; i < count; i++)
			strlist_add(&origin->words, arguments[i]);
	}
	return read_variable(&parser, env, APPEND_VARIABLE);
}

const struct nvcc_option *nvcc_call_last(const struct nvcc_call *call, enum option_kind kind)
{
	const struct nvcc_option *last = NULL;
	array_each (option, &call->options)
		if (option->kind == kind)
			last = option;
	return last;
}

void nvcc_call_sources(const struct nvcc_call *call, struct strlist *sources)
{
	array_each (option, &call->options)
		if (option->kind == OPTION_INPUT &&
		    (call->all_inputs_are_cuda || str_ends(option->value, ".cu")))
			strlist_add(sources, option->value);
}

void nvcc_call_remove_all(struct nvcc_call *call, enum option_kind kind)
{
	array_each (option, &call->options)
		if (option->kind == kind)
			option->removed = true;
}

static void append_words(struct strlist *to, const struct strlist *words)
{
	strlist_each (word, words)
		strlist_add(to, word);
}

void nvcc_call_write(const struct nvcc_call *call, struct strlist *arguments, struct strlist *env)
{
	const struct nvcc_option *options = call->options.items;
	size_t next = 0;
	for (size_t index = 0; index < call->origins.count; index++) {
		const struct nvcc_origin *origin = &call->origins.items[index];
		size_t first = next;
		bool has_lost = false;
		for (; next < call->options.count && options[next].origin == index; next++)
			has_lost = has_lost || options[next].removed;
		if (!has_lost) {
			append_words(arguments, &origin->words);
			continue;
		}
		if (origin->variable)
			env_set(env, origin->variable, NULL);
		for (size_t i = first; i < next; i++)
			if (!options[i].removed)
				append_words(arguments, &options[i].words);
	}
	append_words(arguments, &call->added);
}

void nvcc_call_release(struct nvcc_call *call)
{
	array_each (option, &call->options)
		strlist_release(&option->words);
	array_each (origin, &call->origins)
		strlist_release(&origin->words);
	free(call->options.items);
	free(call->origins.items);
	strlist_release(&call->added);
	*call = (struct nvcc_call){ 0 };
}
