#include "nvcc/journal.h"

#include "base/fs.h"
#include "base/rows.h"

#define HEADING "# cudaenv: the calls of nvcc in one build\n"

enum {
	JOURNAL_LIMIT = 256 << 20
};

/* The fields of a line. An older stand-in may write fewer, so new ones go last. */
enum field {
	FIELD_KEY,
	FIELD_SOURCES,
	FIELD_OUTPUTS,
	FIELD_PHASE,
	FIELD_NAMED,
	FIELD_BUILT,
	FIELD_NAMED_SHORTHAND,
	FIELD_BUILT_SHORTHAND,
	FIELD_GAINED,
	FIELD_LACKING,
	FIELD_RAISED_FROM,
	FIELD_NARROWED,
	FIELD_HOST_COMPILER,
	FIELD_HOST_COMPILER_REPLACED,
	FIELD_STATUS,
	FIELD_MILLISECONDS,
	FIELD_ERRORS,
	FIELD_SILENCED,
	FIELD_DIRECTORY,
	FIELD_REPLAY,
	FIELDS,
};

void recorded_call_release(struct recorded_call *call)
{
	strlist_release(&call->sources);
	strlist_release(&call->outputs);
	images_release(&call->named);
	images_release(&call->built);
	target_changes_release(&call->changes);
	free(call->host_compiler);
	free(call->errors);
	free(call->directory);
	strlist_release(&call->replay);
}

bool journal_create(struct journal *journal, struct error *err)
{
	const char *wanted = getenv("TMPDIR");
	const char *dir = wanted && *wanted == '/' && access(wanted, W_OK) == 0 ? wanted : "/tmp";
	auto_free char *path = path_join(dir, "cudaenv-journal-XXXXXX");
	auto_close int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, "cannot create a file in '%s'", dir);
	journal->path = str_steal(&path);
	return fs_write_all(fd, HEADING, strlen(HEADING)) ||
	       error_errno(err, "cannot write '%s'", journal->path);
}

int journal_open(const char *path)
{
	return path && fs_starts_with(path, HEADING)
	               ? open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC)
	               : -1;
}

static char *number(uint64_t value)
{
	return xasprintf("%llu", (unsigned long long)value);
}

/* A list is a row within a field, since a file's name may hold any character. */
static char *list_field(const struct strlist *names)
{
	auto_strbuf text = { 0 };
	strlist_each (name, names)
		row_write_fields(&text, (const char *const[]){ "file", name }, 2);
	return strbuf_detach(&text);
}

static void read_list(struct strlist *names, const char *field)
{
	auto_rows rows = { 0 };
	rows_parse(&rows, field);
	array_each (row, &rows)
		strlist_add(names, row_field(row, 1));
}

void journal_append(int fd, const struct recorded_call *call)
{
	char *fields[FIELDS] = {
		[FIELD_KEY] = xstrdup("call"),
		[FIELD_SOURCES] = list_field(&call->sources),
		[FIELD_OUTPUTS] = list_field(&call->outputs),
		[FIELD_PHASE] = number(call->phase),
		[FIELD_NAMED] = images_text(&call->named),
		[FIELD_BUILT] = images_text(&call->built),
		[FIELD_NAMED_SHORTHAND] = number(call->named_shorthand),
		[FIELD_BUILT_SHORTHAND] = number(call->built_shorthand),
		[FIELD_GAINED] = sm_list_text(&call->changes.gained),
		[FIELD_LACKING] = sm_list_text(&call->changes.lacking),
		[FIELD_RAISED_FROM] = number((uint64_t)call->changes.raised_from),
		[FIELD_NARROWED] = number(call->changes.narrowed),
		[FIELD_HOST_COMPILER] = xstrdup(call->host_compiler),
		[FIELD_HOST_COMPILER_REPLACED] = number(call->host_compiler_replaced),
		[FIELD_STATUS] = number((uint64_t)call->status),
		[FIELD_MILLISECONDS] = number(call->milliseconds),
		[FIELD_ERRORS] = xstrdup(call->errors),
		[FIELD_SILENCED] = number(call->is_silenced),
		[FIELD_DIRECTORY] = call->status ? xstrdup(call->directory) : NULL,
		[FIELD_REPLAY] = call->status ? list_field(&call->replay) : NULL,
	};
	auto_strbuf line = { 0 };
	row_write_fields(&line, (const char *const *)fields, FIELDS);
	/* One write, so that parallel calls do not mix. A full disk must not fail the build. */
	fs_write_all(fd, line.data, line.length);
	for (size_t i = 0; i < FIELDS; i++)
		free(fields[i]);
}

static int number_in(const struct strlist *row, enum field field)
{
	return str_to_int(row_field(row, field));
}

static void read_call(struct recorded_call *call, const struct strlist *row)
{
	read_list(&call->sources, row_field(row, FIELD_SOURCES));
	read_list(&call->outputs, row_field(row, FIELD_OUTPUTS));
	call->phase = (enum nvcc_phase)number_in(row, FIELD_PHASE);
	images_parse(&call->named, row_field(row, FIELD_NAMED));
	images_parse(&call->built, row_field(row, FIELD_BUILT));
	call->named_shorthand = (enum shorthand)number_in(row, FIELD_NAMED_SHORTHAND);
	call->built_shorthand = (enum shorthand)number_in(row, FIELD_BUILT_SHORTHAND);
	sm_list_parse(&call->changes.gained, row_field(row, FIELD_GAINED));
	sm_list_parse(&call->changes.lacking, row_field(row, FIELD_LACKING));
	call->changes.raised_from = number_in(row, FIELD_RAISED_FROM);
	call->changes.narrowed = number_in(row, FIELD_NARROWED);
	call->host_compiler = xstrdup(str_or(row_field(row, FIELD_HOST_COMPILER), NULL));
	call->host_compiler_replaced = number_in(row, FIELD_HOST_COMPILER_REPLACED);
	call->status = number_in(row, FIELD_STATUS);
	str_to_u64(row_field(row, FIELD_MILLISECONDS), &call->milliseconds);
	call->errors = xstrdup(str_or(row_field(row, FIELD_ERRORS), NULL));
	call->is_silenced = number_in(row, FIELD_SILENCED);
	call->directory = xstrdup(row_field(row, FIELD_DIRECTORY));
	read_list(&call->replay, row_field(row, FIELD_REPLAY));
}

void journal_read(struct journal *journal)
{
	auto_free char *text = journal->path ? fs_read_text(journal->path, JOURNAL_LIMIT) : NULL;
	auto_rows rows = { 0 };
	rows_parse(&rows, str_or(text, ""));
	array_each (row, &rows)
		if (str_eq(row_field(row, FIELD_KEY), "call") && row->count > FIELD_STATUS)
			read_call(array_push(journal), row);
}

void journal_release(struct journal *journal)
{
	if (journal->path)
		unlink(journal->path);
	free(journal->path);
	array_each (call, journal)
		recorded_call_release(call);
	free(journal->items);
	*journal = (struct journal){ 0 };
}
