#include "check/leads.h"

#include "base/table.h"

#include <regex.h>

/* A row of share/tables/failures.tsv. */
struct failure {
	const char *lead, *sign, *subject, *context;
};
DECLARE_TABLE(failures, struct failure);
DEFINE_TABLE(failures, struct failure, COLUMN(lead), COLUMN(sign), COLUMN(subject), COLUMN(context))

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

/* ASCII without colours, and with one kind of quote and of line ending. */
static char *plain_text(const char *output, size_t length)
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

static void add(struct leads *leads, enum lead_kind kind, const char *subject, size_t length)
{
	auto_free char *text = xstrndup(subject, length);
	array_each (lead, leads)
		if (lead->kind == kind && str_eq(lead->subject, text))
			return;
	if (length <= LONGEST_SUBJECT)
		*array_push(leads) = (struct lead){ kind, str_steal(&text) };
}

static void add_subjects(struct leads *leads, const struct failure *row, const char *text,
                         const char *at)
{
	regex_t pattern;
	if (regcomp(&pattern, row->subject, REG_EXTENDED) != 0)
		abort();
	for (int lines = 0; at && lines < MOST_LINES; lines++) {
		const char *start = at;
		while (start > text && start[-1] != '\n')
			start--;
		size_t length = strcspn(start, "\n");
		auto_free char *line = xstrndup(start, length < LONGEST_LINE ? length : 0);
		regmatch_t groups[2];
		if (regexec(&pattern, line, ARRAY_SIZE(groups), groups, 0) == 0)
			add(leads, kind_named(row->lead),
			    line + (pattern.re_nsub ? groups[1].rm_so : 0),
			    pattern.re_nsub ? (size_t)(groups[1].rm_eo - groups[1].rm_so) : 0);
		at = strstr(start + length, row->sign);
	}
	regfree(&pattern);
}

void leads_find(struct leads *leads, const char *output, size_t length)
{
	auto_free char *text = plain_text(output, length);
	array_each (row, failures_table()) {
		const char *at = strstr(text, row->sign);
		const char *subject = str_or(row->subject, "=");
		if (!at || (row->context && !strstr(text, row->context)))
			continue;
		if (*subject == '=')
			add(leads, kind_named(row->lead), subject + 1, strlen(subject + 1));
		else
			add_subjects(leads, row, text, at);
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
