/* draft.h - a project file as it is going to be. It is saved only once what it asks for is
 * installed. */
#pragma once

#include "choose/recommend.h"
#include "commands/command.h"
#include "select/project_edit.h"

struct draft {
	char *path;  /* NULL outside a project */
	char *saved; /* the text that the file has now */
	char *text;
	struct request extra; /* from the command's options */

	/* What was inferred. choice.version is NULL if nothing was. */
	struct needs needs;
	struct recommendation choice;
	struct strlist hoped; /* components that are dropped if no source has them */

	bool installed; /* so only saving it can have failed */
};
#define auto_draft CLEANUP(draft_release) struct draft

/* Starts from the project's file, if it has one. */
bool draft_open(struct draft *draft, struct error *err);
void draft_release(struct draft *draft);

/* An error leaves the text as it was. */
bool draft_change(struct draft *draft, const struct project_change *change, struct error *err);
/* Adds a component, or takes one away. */
bool draft_set_component(struct draft *draft, const char *part, bool wanted, struct error *err);
bool draft_has(const struct draft *draft, const char *key);
bool draft_has_component(const struct draft *draft, const char *part);
/* Takes in --profile and --with. */
bool draft_take_options(struct draft *draft, struct invocation *call, struct error *err);

/* For a file that set no version: reads the project, says what it needs and why, and adds that
 * wherever the text says nothing yet. Does nothing in a project that does not use CUDA. `command`
 * may be NULL. */
bool draft_infer(struct draft *draft, struct invocation *call, char *const *command,
                 struct error *err);

/* Installs what the text asks for, and then saves it, and the lock if there is one. */
enum status draft_settle(struct draft *draft, struct invocation *call, struct error *err);
