/* edit.h - the items that 'add' and 'remove' take. */
#pragma once

#include "commands/draft.h"

/* "npp", "cudnn@9", "gcc@11" or "KEY=VALUE". */
bool draft_add_item(struct draft *draft, const char *item, struct error *err);
/* A component, a library or a key. It is an error if the file does not have it. */
bool draft_remove_item(struct draft *draft, const char *item, struct error *err);

#define EDIT_OPTIONS                                                                               \
	{ "dry-run", NULL, "only show what would be fetched and written" },                        \
	{                                                                                          \
		"no-check", NULL, "skip validation"                                                \
	}
