#include "unit.h"

#include "base/process.h"
#include "base/rows.h"
#include "store/net.h"

static void printable(void)
{
	SAME_FREE(str_printable("a\033[31m\a\xc2\x9b\xff é"), "a\\x1b[31m\\x07\\xc2\\x9b\\xff é");
	SAME_FREE(str_printable("\xe0\x80\x9b"), "\\xe0\\x80\\x9b");
	SAME_FREE(str_printable("one\ncudaenv: two"), "one\\ncudaenv: two");
}

static void rows_round_trip(void)
{
	auto_strbuf text = { 0 };
	auto_rows rows = { 0 };
	row_write(&text, "key", "a\tb\nc\\n", NULL, "last");
	rows_parse(&rows, strbuf_text(&text));
	SAME(rows_get(&rows, "key"), "a\tb\nc\\n");
	SAME(row_field(rows_find(&rows, "key"), 3), "last");
}

static void redaction(void)
{
	SAME_FREE(net_redact("https://me:p@ss@host/a"), "https://host/a");
	SAME_FREE(net_redact("bad proxy me:secret@proxy:8080"), "bad proxy proxy:8080");
}

static void paths(void)
{
	SAME(path_within("/a/bc", "/a/b"), NULL);
	SAME(path_within("/a/b/c", "/a/b"), "c");
	SAME_FREE(path_resolve("/no/such/../dir/./"), "/no/dir");
	CU_ASSERT(path_is_plain("a/..b/c."));
	CU_ASSERT(!path_is_plain("a/../b") && !path_is_plain("/a") && !path_is_plain("a//b") &&
	          !path_is_plain(""));
}

static void time_limit(void)
{
	auto_process hung = { .argv = (const char *[]){ "/bin/sh", "-c", "echo start; sleep 600",
		                                        NULL },
		              .seconds = 1 };
	CU_ASSERT_FALSE(process_succeeds(&hung));
	CU_ASSERT(hung.timed_out);
	SAME(strbuf_text(&hung.output), "start\n");

	auto_process missing = { .argv = (const char *[]){ "/no/such", NULL } };
	CU_ASSERT_FALSE(process_succeeds(&missing));
	HAS(strbuf_text(&missing.output), "No such file");
}

CU_TestInfo text_tests[] = {
	{ "control bytes never reach the terminal", printable },
	{ "any field survives a row", rows_round_trip },
	{ "credentials are taken out of messages", redaction },
	{ "paths are compared by whole names", paths },
	{ "a hung child is stopped at its limit", time_limit },
	CU_TEST_INFO_NULL,
};
