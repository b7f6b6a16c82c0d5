/* Taking notes of what a line says: the helpers of reader.h. */
#include "project/reader.h"

#include "base/path.h"
#include "project/pins.h"
#include "select/catalog.h"
#include "select/ini.h"
#include "select/targets.h"

#include <stdarg.h>

enum {
	MOST_LIMITS = 64,
	MOST_TESTED = 64,
	MOST_SKIPPED = 20,
	/* The ranks of limits. Within each of the last two, depth and certainty add to it. */
	RANK_BUILD_FILE = 0,
	RANK_SOURCE = 1,
	RANK_POSSIBLE = 2,
	RANK_ASIDE = 1000,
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

static int rank_of(const struct file *file, bool is_of_target)
{
	const struct standing *standing = &file->standing;
	bool is_aside = standing->is_example || standing->is_left_out;
	bool is_sure = file->certainty == CERTAIN && !is_aside && !is_of_target;
	if (is_sure && standing->is_source)
		return RANK_SOURCE;
	if (is_sure && !standing->depth)
		return RANK_BUILD_FILE;
	return (is_aside ? RANK_ASIDE : RANK_POSSIBLE) + 2 * standing->depth +
	       (file->certainty != CERTAIN);
}

static bool is_evidence(const struct file *file)
{
	return file->certainty >= MAYBE &&
	       !(file->standing.is_example && file->reading->has_main_sources);
}

/* Takes `says`. */
static void add_limit(const struct file *file, struct spec allowed, bool is_of_target, char *says)
{
	struct limits *limits = &file->reading->facts->limits;
	auto_free char *text = says;
	int rank = rank_of(file, is_of_target);
	struct limit *limit = NULL;
	array_each (other, limits)
		if (str_eq(other->allowed.text, allowed.text))
			limit = other;
	if (!is_evidence(file) || allowed.kind != SPEC_RANGE ||
	    (limit ? limit->rank <= rank : limits->count == MOST_LIMITS))
		return;
	if (!limit)
		limit = array_push(limits);
	*limit = (struct limit){ limit->evidence, allowed, rank, rank < RANK_POSSIBLE,
		                 is_of_target };
	set_evidence(&limit->evidence, file, str_steal(&text));
}

void note_limit(const struct file *file, struct spec allowed, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	add_limit(file, allowed, false, xvasprintf(format, args));
	va_end(args);
}

static void prefer_releases_before(const struct file *file, struct version dropped,
                                   const char *targets)
{
	auto_free char *release = version_text(dropped, 2);
	auto_free char *text = xasprintf("<%s", release);
	add_limit(file, spec_of(text), true,
	          xasprintf("builds for %s, which %s dropped", targets, release));
}

/* Retargeting mends a target, but an old one dates the project. Where no release that has it can be
 * had, the source is still likelier to build with one that has the next generation. */
void note_target(const struct file *file, int sm, char suffix)
{
	static const struct {
		int last;
		const char *title;
	} generations[] = { { 35, "targets before sm_50" },
		            { LAST_LOCKSTEP_TARGET, "targets before sm_70" } };
	struct target_span span = target_span(sm, suffix);
	auto_free char *name = xasprintf("sm_%d", sm);
	if (!file->standing.is_example)
		note_first(file, &file->reading->facts->names_target, "names its targets");
	if (span.dropped.count)
		prefer_releases_before(file, span.dropped, name);
	for (size_t i = 0; i < ARRAY_SIZE(generations); i++)
		if (sm < generations[i].last)
			prefer_releases_before(file, target_span(generations[i].last, 0).dropped,
			                       generations[i].title);
	if (span.added.count) {
		auto_free char *release = version_text(span.added, 2);
		auto_free char *text = xasprintf(">=%s", release);
		add_limit(file, spec_of(text), true,
		          xasprintf("builds for sm_%d%.1s, which %s added", sm, &suffix, release));
	}
}

void note_older_cudnn(const struct file *file, const char *says)
{
	if (!file->standing.is_example)
		note_first(file, &file->reading->facts->older_cudnn, "%s", says);
}

void note_api(const struct file *file, const struct api *api)
{
	if (!is_evidence(file))
		return;
	auto_free char *story = api_story(api, version_of(NULL));
	auto_free char *says = xasprintf("uses %s", story);
	if (!api->library)
		add_limit(file, api_releases(api), false, str_steal(&says));
	else if (api->removed.count)
		note_older_cudnn(file, says);
}

void note_framework(const struct file *file, enum framework_kind kind)
{
	if (!file->standing.is_example && !file->standing.is_left_out)
		note_first(file, &file->reading->facts->builds_against[kind], "builds against %s",
		           framework_name(kind));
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

static void set_used(const struct file *file, const char *part, bool linked, char *says)
{
	struct used *used = slot_for(file->reading->facts, part);
	if (used->evidence.file && (used->linked || !linked)) {
		free(says);
		return;
	}
	used->linked = linked;
	set_evidence(&used->evidence, file, says);
}

static uint32_t bit_of(const char *library)
{
	return UINT32_C(1) << (library_named(library) - libraries_table()->items);
}

void note_optional(const struct file *file, const char *library)
{
	if (!file->standing.is_example)
		slot_for(file->reading->facts, library)->optional = true;
}

/* A library is large, and often a choice. So it counts only where a file near the build's start
 * links it on every way through its conditions, which read_text() knows at the file's end. */
void note_linked(struct file *file, const char *part, const char *verb, const char *name)
{
	if (is_library(part)) {
		note_optional(file, part);
		if (file->certainty == NEVER || file->standing.is_example ||
		    file->standing.depth > 1)
			return;
		if (file->certainty != CERTAIN)
			conditions_mark(&file->conditions, bit_of(part));
	}
	bool is_sure = !is_library(part) || file->certainty == CERTAIN;
	if (file->certainty != NEVER)
		set_used(file, part, is_sure, xasprintf("%s %.60s", verb, name));
}

void read_text(struct file *file, const char *text, reader *read)
{
	if (!text)
		return;
	file->text = text + (str_after(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
	file->certainty = CERTAIN;
	read(file);
	while (file->conditions.count)
		conditions_end(&file->conditions);
	array_each (used, &file->reading->facts->used)
		if (is_library(used->name) && file->conditions.on_every_way & bit_of(used->name))
			used->linked = true;
	conditions_release(&file->conditions);
}

/* A glance chooses no release, and the table of names takes long to load. */
static const struct api *dated_name(const struct file *file, const char *name)
{
	return file->reading->is_glance ? NULL : api_named(name, strlen(name));
}

void note_header(const struct file *file, const char *header)
{
	const char *part = part_of_header(header);
	static const char old_dialect[] = "Thrust or CUB before C++17";
	const struct api *api = dated_name(file, header);
	if (!api && file->reading->names_old_dialect && !file->reading->names_new_dialect &&
	    (str_after(header, "thrust/") || str_after(header, "cub/")))
		api = dated_name(file, old_dialect);
	bool is_sure = file->certainty == CERTAIN && !file->standing.is_example &&
	               !file->standing.is_left_out;
	if (part && (is_library(part) ? is_sure : file->certainty != NEVER))
		set_used(file, part, false, xasprintf("includes %.60s", header));
	/* A project may have its own copy of CUB or Thrust. */
	if (api && !path_has(file->reading->top, header))
		note_api(file, api);
	if (part || str_eq(header, "cuda.h") || str_after(header, "cuda_runtime"))
		note_cuda(file, "includes CUDA's headers");
	/* Matching is slow, and a large project has many includes that cannot count. */
	if (file->standing.is_example || !strpbrk(header, "/_"))
		return;
	for (enum framework_kind kind = 0; kind < FRAMEWORK_KINDS; kind++)
		if (!file->reading->facts->builds_against[kind].file &&
		    str_matches(framework_use(kind)->headers, header))
			note_framework(file, kind);
}

void note_link(struct file *file, const char *name)
{
	const char *part = part_of_link_name(name);
	auto_free char *flag = xasprintf("-l%s", name);
	const struct api *api = dated_name(file, flag);
	if (part || str_has_word("cuda cudart", name))
		note_cuda(file, "links CUDA's libraries");
	if (part)
		note_linked(file, part, "links", name);
	if (part && is_static_link(name) && !is_library(part))
		note_linked(file, "static", "links", name);
	if (api)
		note_api(file, api);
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
	strlist_release(&reading->including);
}
