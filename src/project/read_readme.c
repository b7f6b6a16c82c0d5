/* The versions that a README's prose names. */
#include "project/reader.h"
#include "project/words.h"

static bool is_lower_bound(const char *before, const char *after)
{
	enum {
		LONGEST_PHRASE = 20
	};
	auto_free char *phrase = xstrndup(after + strspn(after, " *`)"), LONGEST_PHRASE);
	return strchr(before, '>') || strstr(before, "\xe2\x89\xa5") ||
	       words_have(WORDS_LOWER_BOUND, phrase);
}

/* Passes what stands between the word and its number, as in "CUDA Toolkit version >= 12.4". */
static const char *after_filler(const char *at)
{
	static const char *const words[] = { "toolkit", "sdk", "version", "v" };
	static const char marks[] = " *`:>=-\xe2\x89\xa5";
	at += strspn(at, marks);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (str_after(at, words[i]))
			at += strlen(words[i]) + strspn(at + strlen(words[i]), marks);
	return at;
}

void read_readme(struct file *file)
{
	auto_lines lines = { 0 };
	for (char *line; (line = lines_next(&lines, file, false));) {
		for (const char *at = str_lower(line); (at = strstr(at, "cuda"));) {
			const char *start = at += strlen("cuda");
			at = after_filler(at);
			struct version release;
			const char *after = version_scan(at, &release);
			auto_free char *between = xstrndup(start, (size_t)(at - start));
			if (after && release.count >= 2 && !is_lower_bound(between, after))
				note_tested(file, TESTED_IN_README, release, 0);
		}
	}
}
