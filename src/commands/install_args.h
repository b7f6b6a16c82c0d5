/* install_args.h - what 'install' and 'mirror' are asked for: by their arguments, or else by the
 * project.
 */
#pragma once

#include "commands/command.h"
#include "install/goal.h"

#define INSTALL_OPTIONS                                                                                                                            \
	{                                                                                                                                          \
		"profile", "minimal|default|full",                                                                                                 \
		"minimal: the compiler and runtime; default: also the math libraries, CUPTI and binary tools; full: all but the driver"            \
	},                                                                                                                                         \
	{                                                                                                                                          \
		"with", "NAME,...",                                                                                                                \
		        "add components (gdb, npp, static), libraries (cudnn@8.9, nccl), a host compiler (gcc@11) or a library's archive (./FILE)" \
	}

struct install_args {
	struct request *items;
	size_t count;
	struct project project; /* only if the wish is the project's */
	struct lockfile lock;   /* only what holds of it */
	enum source_id source;  /* from --source */
	bool wants_newest;      /* an installed match does not do for the project */
};
#define auto_install_args CLEANUP(install_args_release) struct install_args

/* `auto` is replaced by a release that the sources have. With `locked`, a missing or stale lock
 * is an error. */
bool install_args_read(struct install_args *args, struct invocation *call, bool locked,
                       struct error *err);
/* Adds the request that its project and lock make, which the caller has filled in. */
bool install_args_take_project(struct install_args *args, struct error *err);
/* Reads --profile and --with. */
bool install_options_read(struct request *extra, const struct invocation *call, struct error *err);
/* For one of its requests. It borrows from both. */
struct goal install_args_goal(const struct install_args *args, const struct request *request);
void install_args_release(struct install_args *args);

/* The nearest project, which must set a version. */
bool project_required(struct project *project, const char *command, struct error *err);

/* Reads --source, and allows it whatever the settings say. SOURCE_NONE if it was not given. */
enum source_id source_option(struct invocation *call);
