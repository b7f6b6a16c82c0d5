#include "project/conditions.h"

#include "base/environ.h"
#include "project/words.h"

#include <ctype.h>

static enum certainty least(enum certainty a, enum certainty b)
{
	return a < b ? a : b;
}

static void enter(struct branch *branch, enum truth truth)
{
	static const enum certainty when[] = { NEVER, GUARDED, MAYBE, CERTAIN };
	branch->now = least(branch->rest, when[truth]);
	branch->rest = least(branch->rest, when[truth_not(truth)]);
}

void conditions_if(struct conditions *conditions, enum truth truth)
{
	enum certainty outside = conditions_now(conditions);
	struct branch *branch = array_push(conditions);
	*branch = (struct branch){ .rest = outside };
	enter(branch, truth);
}

static void leave(struct branch *branch)
{
	if (branch->now != NEVER)
		branch->missed |= ~branch->marks;
	branch->marks = 0;
}

void conditions_else_if(struct conditions *conditions, enum truth truth)
{
	if (!conditions->count)
		return;
	leave(&conditions->items[conditions->count - 1]);
	enter(&conditions->items[conditions->count - 1], truth);
}

void conditions_end(struct conditions *conditions)
{
	if (!conditions->count)
		return;
	struct branch *branch = &conditions->items[--conditions->count];
	leave(branch);
	bool one_is_taken = branch->rest == NEVER && conditions_now(conditions) != NEVER;
	if (one_is_taken)
		conditions_mark(conditions, ~branch->missed);
}

void conditions_mark(struct conditions *conditions, uint32_t marks)
{
	if (conditions->count)
		conditions->items[conditions->count - 1].marks |= marks;
	else
		conditions->on_every_way |= marks;
}

enum certainty conditions_now(const struct conditions *conditions)
{
	return conditions->count ? conditions->items[conditions->count - 1].now : CERTAIN;
}

void conditions_release(struct conditions *conditions)
{
	free(conditions->items);
}

enum truth truth_not(enum truth truth)
{
	if (truth == IS_TRUE)
		return IS_FALSE;
	return truth == IS_FALSE ? IS_TRUE : truth;
}

enum truth truth_of_value(const char *value)
{
	if (words_have(WORDS_TRUE, value))
		return IS_TRUE;
	return !*value || words_have(WORDS_FALSE, value) ? IS_FALSE : IS_UNKNOWN;
}

enum truth truth_of_name(const char *name)
{
	auto_strlist words = { 0 };
	auto_free char *lower = str_lower(xstrdup(name));
	strlist_words(&words, lower, "_.");
	while (words.count > 1 && words_have(WORDS_SWITCH_ENDING, words.items[words.count - 1]))
		strlist_remove(&words, words.count - 1);
	if (!words.count)
		return IS_UNKNOWN;
	const char *last = words.items[words.count - 1];
	bool denied = false;
	strlist_each (word, &words)
		denied = denied || words_have(WORDS_DENIAL, word);
	bool many = strlist_has(&words, "multi") || strlist_has(&words, "clang");
	if (words_have(WORDS_CUDA_SWITCH, last) && !many)
		return denied ? IS_FALSE : IS_TRUE;
	if (words.count == 1 && str_has_word("unix linux", last))
		return IS_TRUE;
	bool is_other =
	        words_have(WORDS_OTHER_SYSTEM, last) || words_have(WORDS_OTHER_SYSTEM, name);
	return is_other && !denied ? IS_FALSE : IS_UNKNOWN;
}

bool is_version_test(const char *text)
{
	return words_have(WORDS_VERSION_TEST, text);
}

/* Names and numbers, the signs ! & |, and = for any comparison. */
static void split_expression(struct strlist *words, const char *at)
{
	while (*at) {
		size_t length = 0;
		while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '.')
			length++;
		if (length)
			strlist_take(words, xstrndup(at, length));
		else if (strchr("=<>", *at) || (*at == '!' && at[1] == '='))
			strlist_add(words, *at == '!' ? "!=" : "=");
		else if (strchr("!&|", *at))
			strlist_take(words, xstrndup(at, 1));
		at += length ? length : 1;
	}
}

/* What stands between two ands or ors. */
struct term {
	bool negated, compares, started;
	enum truth truth;
};

static void take_word(struct term *term, const char *word, const struct strlist *switches,
                      enum truth otherwise)
{
	if (str_has_word("! != not NOT", word))
		term->negated = !term->negated;
	if (str_has_word("= != in STREQUAL EQUAL MATCHES LESS GREATER IN_LIST EXISTS TARGET",
	                 word)) {
		term->compares = true;
		return;
	}
	if (str_has_word("! not NOT defined DEFINED ENV get_option os.getenv os.environ.get", word))
		return;
	enum truth named = truth_of_name(word);
	const char *value = switches ? env_get(switches, word) : NULL;
	if (term->compares || term->started) {
		/* Only a comparison with a telling word, such as Windows, says anything. */
		term->truth = named;
		return;
	}
	term->started = true;
	if (named != IS_UNKNOWN)
		term->truth = named;
	else if (value || truth_of_value(word) != IS_UNKNOWN)
		term->truth = truth_of_value(value ? value : word);
	else
		term->truth = otherwise;
}

enum truth truth_of(const char *expression, const struct strlist *switches, enum truth otherwise)
{
	auto_strlist words = { 0 };
	split_expression(&words, expression);
	strlist_add(&words, "|");
	bool tests_version = is_version_test(expression);
	enum truth any = IS_FALSE;
	enum truth all = IS_TRUE;
	struct term term = { 0 };
	strlist_each (word, &words) {
		bool is_or = str_has_word("| or OR", word);
		if (!is_or && !str_has_word("& and AND", word)) {
			take_word(&term, word, switches, tests_version ? IS_UNKNOWN : otherwise);
			continue;
		}
		if (!term.started)
			continue;
		enum truth truth = term.negated ? truth_not(term.truth) : term.truth;
		all = truth < all ? truth : all;
		term = (struct term){ 0 };
		if (is_or) {
			any = all > any ? all : any;
			all = IS_TRUE;
		}
	}
	return tests_version && any != IS_FALSE ? IS_VERSION_TEST : any;
}
