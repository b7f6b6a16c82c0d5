/* needs.h - what a release has to fit: GPUs, a driver, a host compiler and frameworks. */
#pragma once

#include "machine/compilers.h"
#include "machine/driver.h"
#include "project/frameworks.h"

struct needs {
	struct driver driver; /* its GPUs include the project's `arch`, and no sm repeats */
	bool elsewhere;       /* the machine is described, and is not this one */
	struct frameworks frameworks;
	struct compilers compilers; /* this machine's */
	int gcc;                    /* the major version that is asked for, or 0 */
};
#define auto_needs CLEANUP(needs_release) struct needs

/* What the user says in place of what would be found. All borrowed; all zero says nothing. */
struct described {
	struct strlist gpus;       /* "8.9", "sm_89" or a model's name */
	const char *driver;        /* "535.104.05", or the CUDA that it supports */
	struct strlist frameworks; /* as for frameworks_named(), or "none" */
};

/* A GPU or a driver describes another machine, and then this one's are not looked at. */
bool needs_gather(struct needs *needs, const struct settings *settings,
                  const struct described *described, struct error *err);
void needs_release(struct needs *needs);
