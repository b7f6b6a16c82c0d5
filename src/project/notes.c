/* Taking notes of what a line says: the helpers of reader.h. */
#include "project/reader.h"

#include "project/pins.h"
#include "select/catalog.h"
#include "select/targets.h"

#include <stdarg.h>

enum {
	MOST_LIMITS = 64,
	MOST_TESTED = 64,
	MOST_SKIPPED = 20,
	RANK_EXAMPLE = 1000,
};

char *lines_next(struct lines *lines, struct file *file, bool joined)
{
	if (!lines->at)
		lines->at = file->text;
	if (!*lines->at)
		return NULL;
	lines->line.length = 0;
	file->line = lines->passed + 1;
	for (bool more = true; more;) {
		size_t length = strcspn(lines->at, "\r\n");
		more = joined && length && lines->at[length - 1] == '\\' && lines->at[length];
		strbuf_add(&lines->line, lines->at, length - more);
		strbuf_puts(&lines->line, more ? " " : "");
		lines->at += length;
		lines->at += str_after(lines->at, "\r\n") ? 2 : *lines->at != '\0';
		lines->passed++;
	}
	return lines->line.data;
}

void lines_release(struct lines *lines)
{
	strbuf_release(&lines->line);
}

char *strip_comment(char *line)
{
	char quote = 0;
	for (char *at = line; *at; at++) {
		if (*at == quote) {
			quote = 0;
		} else if (!quote && (*at == '"' || *at == '\'') && strchr(at + 1, *at)) {
			quote = *at;
		} else if (!quote && *at == '#' && (at == line || !strchr("\\${", at[-1]))) {
			*at = '\0';
			break;
		}
	}
	return line;
}

static void set_evidence(struct evidence *evidence, const struct file *file, char *says)
{
	evidence_release(evidence);
	evidence->file = xstrdup(file->name);
	evidence->line = file->line;
	evidence->says = says;
}

void note_first(const struct file *file, struct evidence *slot, const char *format, ...)
{
	if (slot->file || file->certainty == NEVER)
		return;
	va_list args;
	va_start(args, format);
	set_evidence(slot, file, xvasprintf(format, args));
	va_end(args);
}

void note_cuda(const struct file *file, const char *says)
{
	note_first(file, &file->reading->facts->cuda, "%s", says);
}

void note_skipped(const struct file *file, const char *why)
{
	struct strlist *skipped = &file->reading->facts->skipped;
	if (skipped->count < MOST_SKIPPED)
		strlist_addf(skipped, "skipping %.200s: %.200s", file->name, why);
	else if (skipped->count == MOST_SKIPPED)
		strlist_add(skipped, "skipping more files than can be named");
}

void note_limit(const struct file *file, struct spec allowed, enum firmness firmness,
                const char *format, ...)
{
	struct project_facts *facts = file->reading->facts;
	if (file->certainty < MAYBE || allowed.kind != SPEC_RANGE ||
	    (file->is_example && file->reading->has_main_sources))
		return;
	bool binds_here = firmness == BINDS_ANYWHERE || (firmness == BINDS_AT_TOP && !file->depth);
	bool hard = binds_here && file->certainty == CERTAIN && !file->is_example &&
	            !file->of_unused_build_system;
	int rank = hard ? 0
	                : 1 + 2 * file->depth + (file->certainty != CERTAIN) +
	                           RANK_EXAMPLE * file->is_example;
	struct limit *limit = NULL;
	array_each (other, &facts->limits)
		if (str_eq(other->allowed.text, allowed.text))
			limit = other;
	if (limit ? limit->rank <= rank : facts->limits.count == MOST_LIMITS)
		return;
	if (!limit)
		limit = array_push(&facts->limits);
	limit->allowed = allowed;
	limit->rank = rank;
	limit->is_of_target = firmness == BINDS_NOWHERE_AS_TARGET;
	va_list args;
	va_start(args, format);
	set_evidence(&limit->evidence, file, xvasprintf(format, args));
	va_end(args);
}

static void prefer_releases_before(const struct file *file, struct version dropped,
                                   const char *targets)
{
	auto_free char *release = version_text(dropped, 2);
	auto_free char *text = xasprintf("<%s", release);
	note_limit(file, spec_of(text), BINDS_NOWHERE_AS_TARGET, "builds for %s, which %s dropped", targets,
	           release);
}

/* A target rules no release out, since retargeting mends it. But it dates the project. */
void note_target(const struct file *file, int sm, char suffix)
{
	struct target_span span = target_span(sm, suffix);
	auto_free char *name = xasprintf("sm_%d", sm);
	if (!file->is_example)
		note_first(file, &file->reading->facts->names_target, "names its targets");
	if (span.dropped.count)
		prefer_releases_before(file, span.dropped, name);
	/* Its source may count on the threads of a warp running in step, as no later target does. */
	if (sm < LAST_LOCKSTEP_TARGET)
		prefer_releases_before(file, target_span(LAST_LOCKSTEP_TARGET, 0).dropped,
		                       "targets before sm_70");
	if (span.added.count) {
		auto_free char *release = version_text(span.added, 2);
		auto_free char *text = xasprintf(">=%s", release);
		note_limit(file, spec_of(text), BINDS_NOWHERE_AS_TARGET, "builds for sm_%d%.1s, which %s added", sm,
		           &suffix, release);
	}
}

/* A source that uses something new is often left out of a build that lacks it. */
void note_api(const struct file *file, const struct api_change *change)
{
	const char *name = change->name + (*change->name == '.');
	note_limit(file, api_releases(change),
	           change->removed || file->depth <= 1 ? BINDS_ANYWHERE : BINDS_NOWHERE,
	           "uses %s%s, which %s %s", name, str_ends(name, "<") ? "...>" : "",
	           change->release, change->removed ? "removed" : "added");
}

static struct used *slot_for(struct project_facts *facts, const char *part)
{
	array_each (used, &facts->used)
		if (str_eq(used->name, part))
			return used;
	struct used *used = array_push(&facts->used);
	used->name = part;
	return used;
}

/* A library is large, and often a choice; so it counts only where a build is sure to want it. */
void note_use(const struct file *file, const char *part, bool linked, const char *verb,
              const char *name)
{
	bool sure =
	        file->certainty == CERTAIN && !file->is_example && (!linked || file->depth <= 1);
	bool library = is_library(part);
	if (library && !sure && linked && !file->is_example)
		slot_for(file->reading->facts, part)->optional = true;
	if (library ? !sure : file->certainty == NEVER)
		return;
	struct used *used = slot_for(file->reading->facts, part);
	used->linked_near_top =
	        used->linked_near_top || (linked && !file->is_example && file->depth <= 1);
	if (used->evidence.file && (used->linked || !linked))
		return;
	used->linked = linked;
	set_evidence(&used->evidence, file, xasprintf("%s %.60s", verb, name));
}

void note_header(const struct file *file, const char *header)
{
	const char *part = part_of_header(header);
	const struct api_change *change = api_change_of(header, strlen(header));
	if (part)
		note_use(file, part, false, "includes", header);
	if (change)
		note_api(file, change);
	if (part || str_eq(header, "cuda.h") || str_after(header, "cuda_runtime"))
		note_cuda(file, "includes CUDA's headers");
	for (enum framework_kind kind = 0; kind < FRAMEWORK_KINDS && !file->is_example; kind++) {
		struct evidence *slot = &file->reading->facts->builds_against[kind];
		if (!slot->file && strpbrk(header, "/_") &&
		    str_matches(framework_use(kind)->headers, header))
			note_first(file, slot, "builds against %s", framework_name(kind));
	}
}

void note_link(const struct file *file, const char *name)
{
	const char *part = part_of_link_name(name);
	if (!part)
		return;
	note_use(file, part, true, "links", name);
	if (is_static_link(name) && !is_library(part))
		note_use(file, "static", true, "links", name);
	auto_free char *flag = xasprintf("-l%s", name);
	const struct api_change *change = api_change_of(flag, strlen(flag));
	if (change)
		note_limit(file, api_releases(change), BINDS_AT_TOP, "links %s, which %s removed", name,
		           change->release);
}

void note_tested(const struct file *file, enum testimony testimony, struct version release,
                 unsigned cudnn)
{
	struct project_facts *facts = file->reading->facts;
	release = (struct version){ { release.part[0], release.part[1] },
		                    release.count < 2 ? release.count : 2 };
	if (release.part[0] < 8 || release.part[0] > 29 || release.part[1] > 19 ||
	    facts->tested.count == MOST_TESTED)
		return;
	array_each (other, &facts->tested)
		if (other->testimony == testimony && !version_compare(other->release, release))
			return;
	struct tested *tested = array_push(&facts->tested);
	auto_free char *text = version_text(release, 2);
	*tested = (struct tested){ .release = release, .testimony = testimony, .cudnn = cudnn };
	set_evidence(
	        &tested->evidence, file,
	        xasprintf("%s CUDA %s", testimony == TESTED_IN_README ? "names" : "uses", text));
}

static int compare_limits(const void *a, const void *b)
{
	const struct limit *first = a;
	const struct limit *second = b;
	return first->rank != second->rank ? first->rank - second->rank
	                                   : strcmp(first->allowed.text, second->allowed.text);
}

static int compare_tested(const void *a, const void *b)
{
	const struct tested *first = a;
	const struct tested *second = b;
	if (first->testimony != second->testimony)
		return (int)first->testimony - (int)second->testimony;
	return version_compare(second->release, first->release);
}

void reading_finish(struct reading *reading)
{
	struct project_facts *facts = reading->facts;
	pins_settle(reading);
	if (facts->limits.count)
		qsort(facts->limits.items, facts->limits.count, sizeof(struct limit),
		      compare_limits);
	if (facts->tested.count)
		qsort(facts->tested.items, facts->tested.count, sizeof(struct tested),
		      compare_tested);
	strlist_release(&reading->given);
	strlist_release(&reading->options);
	strlist_release(&reading->included);
}
