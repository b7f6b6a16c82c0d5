/* lockfile.h - .cudaenv.lock: the exact release and archives that a project file stands for.
 * It names no host and no path, and can only select what a source itself lists. */
#pragma once

#include "select/project.h"

struct locked_component {
	char *platform, *name, *version, *sha256;
};

/* All zero is "no lock". */
struct lockfile {
	char *request; /* request_text() of the project that it was made for */
	char *source;
	bool too_new;         /* reading failed, because a later cudaenv wrote it */
	struct request exact; /* the release, and the version of each library */
	struct {
		struct locked_component *items;
		size_t count;
	} components;
};
#define auto_lockfile CLEANUP(lockfile_release) struct lockfile

/* Where the project's lock is, or would be. */
char *lockfile_path(const struct project *project);

/* A missing file is no error. */
bool lockfile_read(struct lockfile *lock, const char *path, struct error *err);
bool lockfile_parse(struct lockfile *lock, const char *path, const char *text, struct error *err);
/* Whether it was made for this request, and what it chose answers the request. */
bool lockfile_agrees(const struct lockfile *lock, const struct request *request);

/* NULL if it has none of that name. */
const struct locked_component *lockfile_component(const struct lockfile *lock, const char *platform,
                                                  const char *name);
void lockfile_add(struct lockfile *lock, const char *platform, const char *name,
                  const char *version, const char *sha256);
/* Sorts the components, so that the same lock is always the same text. */
char *lockfile_text(struct lockfile *lock);
void lockfile_release(struct lockfile *lock);
