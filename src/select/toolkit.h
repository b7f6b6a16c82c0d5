/* toolkit.h - the toolkits on this machine: in the root, in shared roots, and in the system's
 * usual places. */
#pragma once

#include "select/lockfile.h"
#include "select/settings.h"

/* All zero is "none". */
struct toolkit {
	char *name;
	char *title; /* for messages: the name, after the release where it gives none: "13.0 (site)"
	              */
	char *path;  /* what CUDA_HOME becomes */
	char *root;  /* the root that has its record; NULL for a system toolkit that is not adopted
	              */
	struct identity identity;
	struct version version;
	bool composed; /* cudaenv laid the tree out, and wrote its nvcc.profile */
	struct record record;
};
#define auto_toolkit CLEANUP(toolkit_release) struct toolkit

struct toolkits {
	struct toolkit *items;
	size_t count;
};
#define auto_toolkits CLEANUP(toolkits_release) struct toolkits

/* False if the root has no whole toolkit of that name. */
bool toolkit_open(struct toolkit *toolkit, const char *root, const char *name);
/* One in that directory, which is not adopted. */
struct toolkit toolkit_of_system(const char *dir, struct version version);
/* Takes over *from. */
void toolkit_move(struct toolkit *to, struct toolkit *from);
void toolkit_release(struct toolkit *toolkit);

/* The newest toolkit that has all that the request asks for. On a tie, an installed one wins over
 * an adopted one, and the user's root over a shared one. System toolkits come last. */
bool toolkit_find(struct toolkit *toolkit, const struct settings *settings,
                  const struct request *request);
/* The same among those that a lock admits, which may be NULL. */
bool toolkit_find_locked(struct toolkit *toolkit, const struct settings *settings,
                         const struct request *request, const struct lockfile *lock);
/* The toolkit in that directory. */
bool toolkit_at(struct toolkit *toolkit, const struct settings *settings, const char *path);

/* Whether cudaenv fetched it, and so can add to it and repair it. */
bool toolkit_is_installed(const struct toolkit *toolkit);
/* Where an adopted toolkit really is; for any other, its path. Borrowed. */
const char *toolkit_origin(const struct toolkit *toolkit);
/* By its record or, if cudaenv did not choose its parts, by its files. */
bool toolkit_has_part(const struct toolkit *toolkit, const char *part);
bool toolkit_has_part_or_library(const struct toolkit *toolkit, const char *name);
/* Whether it has the request's profile and parts. */
bool toolkit_has_parts(const struct toolkit *toolkit, const struct request *request);
/* The path of one of its programs. If it has none, the error says how to add it. */
char *toolkit_program(const struct toolkit *toolkit, const char *tool, struct error *err);
/* The directory of a compiler that cudaenv installed from exactly these packages, or NULL. */
char *compiler_made_of(const struct settings *settings, const struct components *packages);

/* Every toolkit, oldest first; or only those of one root. */
void toolkits_list(struct toolkits *list, const struct settings *settings);
void toolkits_of_root(struct toolkits *list, const char *root);
void toolkits_release(struct toolkits *list);
