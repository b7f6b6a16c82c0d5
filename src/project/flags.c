/* What a line of any build file may hold: note_build_line() and note_target_list() of reader.h. */
#include "project/reader.h"

#include "select/catalog.h"
#include "select/project.h"

#include <ctype.h>

#define WORD_SEPARATORS " \t,;:=\"'()[]{}<>\\"

static void note_arch(const struct file *file, const char *word)
{
	auto_free char *arch = arch_normalize(word);
	struct version number;
	const char *suffix = arch ? version_scan(arch, &number) : NULL;
	if (suffix)
		note_target(file, (int)number.part[0],
		            isalpha((unsigned char)*suffix) ? *suffix : '\0');
}

void note_target_list(const struct file *file, const char *list)
{
	auto_strlist words = { 0 };
	strlist_words(&words, list, WORD_SEPARATORS "-");
	strlist_each (word, &words) {
		if (str_eq(word, "native"))
			note_first(file, &file->reading->facts->native_target,
			           "builds for the GPU at hand");
		else
			note_arch(file, word);
	}
}

static const char *find_fixed_path(const char *line)
{
	static const char *const places[] = { "/usr/local/cuda", "/opt/cuda" };
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *at = strstr(line, places[i]);
		if (at && !isalpha((unsigned char)at[strlen(places[i])]))
			return at;
	}
	return NULL;
}

/* Whether the path is only what is taken when a variable that activation sets is not. */
static bool is_fallback(const char *line, const char *path)
{
	static const char *const variables[] = { "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT",
		                                 "CUDACXX" };
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		for (const char *at = line; (at = strstr(at, variables[i])) && at < path;) {
			at += strlen(variables[i]);
			const char *next = at + strspn(at, " \t");
			if (str_after(next, "?=") || str_after(at, ":-") || str_after(at, ":=/") ||
			    (*at && strchr("\"'})", *at)))
				return true;
		}
	}
	return false;
}

static void note_fixed_path(const struct file *file, const char *line)
{
	const char *path = find_fixed_path(line);
	if (!path || is_fallback(line, path) ||
	    (file->standing.is_example && file->reading->has_main_sources))
		return;
	size_t length = strstr(path, "cuda") - path + strlen("cuda");
	length += strspn(path + length, "-.0123456789");
	struct project_facts *facts = file->reading->facts;
	auto_free char *dir = xstrndup(path, length < 40 ? length : 40);
	note_first(file, &facts->fixed_path, "names %s", dir);
	if (facts->fixed_path.file && !facts->fixed_dir)
		facts->fixed_dir = str_steal(&dir);
}

/* A build file that speaks of a library under a condition has made it a choice. */
static void note_optional_libraries(const struct file *file, const char *line)
{
	array_each (row, libraries_table())
		if (file->certainty != CERTAIN && strcasestr(line, row->name))
			note_optional(file, row->name);
}

static void note_dialect(const struct file *file, const char *line)
{
	if (file->certainty < MAYBE || (!strstr(line, "std=") && !strstr(line, "CUDA_STANDARD")))
		return;
	if (str_matches("*std=c++1[14]* *CUDA_STANDARD?1[14]*", line))
		file->reading->names_old_dialect = true;
	if (str_matches("*std=c++17* *std=c++2* *CUDA_STANDARD?17* *CUDA_STANDARD?2*", line))
		file->reading->names_new_dialect = true;
}

static void note_frameworks(const struct file *file, const char *line)
{
	for (enum framework_kind kind = 0; kind < FRAMEWORK_KINDS; kind++) {
		auto_strlist words = { 0 };
		strlist_words(&words, framework_use(kind)->words, " ");
		strlist_each (word, &words)
			if (strstr(line, word))
				note_framework(file, kind);
	}
}

void note_build_line(struct file *file, const char *line)
{
	auto_strlist words = { 0 };
	bool names_targets = strstr(line, "arch") || strstr(line, "code") || strstr(line, "ARCH");
	const char *before = "";
	strlist_words(&words, line, WORD_SEPARATORS);
	strlist_each (word, &words) {
		const char *target = str_or(str_after(word, "compute_"), str_after(word, "sm_"));
		if (target && names_targets)
			note_arch(file, target);
		else if (str_eq(word, "native") && str_has_word("-arch --gpu-architecture", before))
			note_target_list(file, word);
		else if (str_has_word("-ccbin --compiler-bindir", before) &&
		         str_matches("$* g++ gcc", word))
			note_first(file, &file->reading->facts->names_compiler,
			           "names nvcc's host compiler");
		else if (str_after(word, "-l"))
			note_link(file, word + strlen("-l"));
		else if (str_eq(word, "nvcc") || str_ends(word, "/nvcc"))
			note_cuda(file, "runs nvcc");
		before = word;
	}
	note_dialect(file, line);
	note_fixed_path(file, line);
	note_optional_libraries(file, line);
	note_frameworks(file, line);
}
