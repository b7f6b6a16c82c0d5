/* unit.h - what the unit tests share. Each file lists its tests in an array that ends with
 * CU_TEST_INFO_NULL, and main.c lists the arrays. */
#pragma once

#include "base/fs.h"
#include "base/version.h"

#include <CUnit/CUnit.h>

/* These show both values when they fail. NULL is a value. */
#define SAME(got, wanted) check_text(got, wanted, false, __FILE__, __LINE__)
#define HAS(text, part) check_text(text, part, true, __FILE__, __LINE__)
/* Also frees the text. */
#define SAME_FREE(got, wanted)                                                                     \
	do {                                                                                       \
		auto_free char *owned_ = (got);                                                    \
		SAME(owned_, wanted);                                                              \
	} while (0)
void check_text(const char *got, const char *wanted, bool part, const char *file, unsigned line);

/* Marks the running test as skipped, or as failed where skipping is not allowed. */
void skip_test(const char *why);

/* The same numbers in every run. */
unsigned random_below(unsigned limit);
