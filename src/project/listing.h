/* listing.h - the files of a project that are worth reading for one of its builds. */
#pragma once

#include "project/focus.h"
#include "project/reader.h"

/* In the order in which they are read: a build file is better evidence than a source. */
enum pass {
	PASS_BUILD,
	PASS_TESTED,
	PASS_CUDA,
	PASS_SOURCE,
	PASSES,
};

struct listed {
	char *name; /* relative to the project */
	reader *read;
	enum pass pass;
	struct standing standing;
};

struct listing {
	struct listed *items; /* nearest the top first */
	size_t count;
	char *other_checkout; /* the first directory that was left out for being one, or NULL */
	bool is_cut_short;    /* by ENTRY_LIMIT */
};

enum {
	ENTRY_LIMIT = 500000
};

/* With `is_glance`, only the directories above the build's own and just below it are entered. */
void listing_make(struct listing *listing, const char *top, const struct focus *focus,
                  bool is_glance);
void listing_release(struct listing *listing);
