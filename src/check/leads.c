#include "check/leads.h"

#include "base/table.h"

#include <regex.h>

/* A row of share/tables/failures.tsv. */
struct failure {
	const char *lead, *sign, *subject, *context, *cause;
};
DECLARE_TABLE(failures, struct failure);
DEFINE_TABLE(failures, struct failure, COLUMN(lead), COLUMN(sign), COLUMN(subject), COLUMN(context),
             COLUMN(cause))

enum {
	LONGEST_LINE = 600, /* Longer ones are commands. */
	LONGEST_SUBJECT = 100,
	MOST_LINES = 2000, /* for each row */
};

static enum lead_kind kind_named(const char *name)
{
#define LEAD_NAME(kind, name) name,
	static const char *const names[LEAD_KINDS] = { LEADS(LEAD_NAME) };
	for (enum lead_kind kind = 0; kind < LEAD_KINDS; kind++)
		if (str_eq(names[kind], name))
			return kind;
	abort();
}

char *output_as_plain_text(const char *output, size_t length)
{
	char *text = xcalloc(length + 1, 1);
	char *to = text;
	for (size_t i = 0; i < length; i++) {
		unsigned char c = (unsigned char)output[i];
		if (c == '\033' && i + 1 < length && output[i + 1] == '[') {
			for (i += 2; i < length && output[i] >= ' ' && output[i] < '@';)
				i++;
		} else if (i + 2 < length && (!memcmp(output + i, "\xe2\x80\x98", 3) ||
		                              !memcmp(output + i, "\xe2\x80\x99", 3))) {
			*to++ = '\'';
			i += 2;
		} else if (c == '"' || c == '`') {
			*to++ = '\'';
		} else if (c == '\r' || c == '\n') {
			*to++ = '\n';
		} else {
			*to++ = (char)(c < ' ' || c > '~' ? ' ' : c);
		}
	}
	return text;
}

static void add(struct leads *leads, const struct failure *row, const char *subject, size_t length)
{
	auto_free char *text = xstrndup(subject, length);
	/* A message may quote the subject, and users paste messages into shells. */
	for (char *at = text; (at = strpbrk(at, "\n\033$;`'\""));)
		*at = '?';
	enum lead_kind kind = kind_named(row->lead);
	array_each (lead, leads) {
		if (lead->kind != kind || kind == LEAD_TEXT || !str_eq(lead->subject, text))
			continue;
		lead->cause = str_or(lead->cause, row->cause);
		return;
	}
	if (length <= LONGEST_SUBJECT)
		*array_push(leads) = (struct lead){ kind, str_steal(&text), row->cause };
}

static void add_subjects(struct leads *leads, const struct failure *row, const char *sign,
                         const char *text)
{
	regex_t pattern;
	if (regcomp(&pattern, row->subject, REG_EXTENDED | REG_ICASE) != 0)
		abort();
	const char *at = strstr(text, sign);
	for (int lines = 0; at && lines < MOST_LINES; lines++) {
		const char *start = at;
		while (start > text && start[-1] != '\n')
			start--;
		size_t length = strcspn(start, "\n");
		auto_free char *line = xstrndup(start, length < LONGEST_LINE ? length : 0);
		regmatch_t groups[2];
		bool matches = regexec(&pattern, line, ARRAY_SIZE(groups), groups, 0) == 0;
		if (matches && groups[1].rm_so >= 0)
			add(leads, row, line + groups[1].rm_so,
			    (size_t)(groups[1].rm_eo - groups[1].rm_so));
		else if (matches)
			add(leads, row, "", 0);
		at = strstr(start + length, sign);
	}
	regfree(&pattern);
}

/* Adds those of the alternatives that the text has. */
static void find_alternatives(struct strlist *found, const char *text, const char *alternatives)
{
	auto_strlist all = { 0 };
	strlist_words(&all, alternatives, "|");
	strlist_each (each, &all)
		if (strstr(text, each))
			strlist_add(found, each);
}

/* CMake wraps what a compiler said, so this is the text as one line with single blanks. */
static char *unwrapped(const char *text)
{
	auto_strlist words = { 0 };
	strlist_words(&words, text, " \n");
	return strlist_join(&words, " ");
}

void leads_find(struct leads *leads, const char *output, size_t length)
{
	auto_free char *text = output_as_plain_text(output, length);
	auto_free char *flowing = unwrapped(text);
	array_each (row, failures_table()) {
		auto_strlist signs = { 0 };
		auto_strlist contexts = { 0 };
		const char *subject = str_or(row->subject, "=");
		find_alternatives(&signs, *subject == '=' ? flowing : text, row->sign);
		if (signs.count)
			find_alternatives(&contexts, flowing, row->context);
		if (row->context && !contexts.count)
			continue;
		strlist_each (sign, &signs) {
			if (*subject == '=')
				add(leads, row, subject + 1, strlen(subject + 1));
			else
				add_subjects(leads, row, sign, text);
		}
	}
}

bool leads_have(const struct leads *leads, enum lead_kind kind)
{
	array_each (lead, leads)
		if (lead->kind == kind)
			return true;
	return false;
}

void leads_release(struct leads *leads)
{
	array_each (lead, leads)
		free(lead->subject);
	free(leads->items);
	*leads = (struct leads){ 0 };
}
