/* selection.h - which toolkit applies here, and what chose it. */
#pragma once

#include "select/project.h"
#include "select/toolkit.h"

#define VERSION_VARIABLE "CUDAENV_VERSION"

/* In order of precedence. */
enum origin {
	ORIGIN_ARGUMENT,
	ORIGIN_SHELL,
	ORIGIN_PROJECT,
	ORIGIN_GLOBAL,
	ORIGIN_DEFAULT,
};

struct selection {
	enum origin origin;
	/* The nearest project. Its options apply even when something else chose the version. */
	struct project project;
	struct request request;
	struct lockfile lock;   /* only if the project chose the version */
	struct toolkit toolkit; /* none for `system` */
	/* Every file whose content, or absence, the choice depends on. */
	struct strlist watched;
};
#define auto_selection CLEANUP(selection_release) struct selection

/* argument may be NULL. A choice that cannot be met is an error, never a fall-back; its kind is
 * ERROR_ABSENT if the toolkit is only not installed. */
bool selection_make(struct selection *selection, const struct settings *settings,
                    const struct found_project *found, const char *argument, struct error *err);
/* The same for a project that the caller has put into the selection, or for none. */
bool selection_resolve(struct selection *selection, const struct settings *settings,
                       enum origin origin, const struct spec *version, struct error *err);
void selection_release(struct selection *selection);

/* "argument", "shell", "project", "global" or "default". */
const char *origin_name(enum origin origin);
/* For people: the variable, the file or the command that chose. The caller frees it. */
char *selection_cause(const struct selection *selection);
/* The toolkit's name, or "system". */
const char *selection_name(const struct selection *selection);

/* The link ROOT/current is the global choice, and ROOT/previous the one before it. Reading gives
 * no toolkit for `system`; writing none chooses `system`. */
bool global_read(struct toolkit *toolkit, const struct settings *settings, const char *link,
                 struct error *err);
bool global_write(const struct settings *settings, const struct toolkit *toolkit,
                  struct error *err);
