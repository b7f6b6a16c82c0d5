/* tree.h - building a directory of read-only files that nothing can escape from, with an index of
 * what it holds.
 *
 * Every name must be plain and relative. No link is ever followed, whoever made it; only files,
 * directories and symbolic links are created, with no mode bit but read and execute. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

enum entry_type {
	ENTRY_FILE = 'f',
	ENTRY_PROGRAM = 'x',
	ENTRY_LINK = 'l',
};

struct entry {
	enum entry_type type;
	uint64_t size;
	char *value; /* a file's SHA-256, or a link's target */
	char *path;
};

struct index {
	struct entry *items;
	size_t count;
};
#define auto_index CLEANUP(index_release) struct index

/* What it reads is sorted by path, which index_find() needs. */
bool index_read(struct index *index, const char *path, struct error *err);
/* The same for a caller that passes over a tree whose index is missing or damaged. */
bool index_try_read(struct index *index, const char *path);
char *index_text(struct index *index);
const struct entry *index_find(const struct index *index, const char *path);
void index_release(struct index *index);

/* A source of bytes. read returns how many it gave, 0 at the end, or -1 with err set. */
struct input {
	ssize_t (*read)(void *context, void *buffer, size_t size, struct error *err);
	void *context;
};

struct tree {
	char *dir;
	struct index index;
	uint64_t size;
	/* Private. */
	int fd, parent_fd;
	char *parent;
	char *buffer;
};
#define auto_tree CLEANUP(tree_release) struct tree

/* Creates dir. Releasing a tree leaves the directory as it is. */
bool tree_create(struct tree *tree, const char *dir, struct error *err);
void tree_release(struct tree *tree);

/* Adding a name twice is an error. */
bool tree_has(struct tree *tree, const char *path);
bool tree_add_stream(struct tree *tree, const char *path, bool program, struct input input,
                     struct error *err);
bool tree_add_text(struct tree *tree, const char *path, bool program, const char *text,
                   struct error *err);
bool tree_add_copy(struct tree *tree, const char *path, const char *source, struct error *err);
/* A file that `like` describes, sharing its data with source where the filesystem can. */
bool tree_add_shared(struct tree *tree, const char *path, const char *source,
                     const struct entry *like, struct error *err);
/* Any target is taken: check one from outside with link_destination() first. */
bool tree_add_link(struct tree *tree, const char *path, const char *target, struct error *err);
/* A link that leads to `destination` in the tree, unless the name is taken. */
bool tree_add_link_to(struct tree *tree, const char *path, const char *destination,
                      struct error *err);
/* Removes the relative links that lead nowhere. */
void tree_drop_dangling_links(struct tree *tree);
/* Puts a user's own file or link there, in place of ours if need be, and leaves the index alone. */
bool tree_carry(struct tree *tree, const char *path, const char *source, struct error *err);

/* Where a link at path leads, relative to the top of the tree; NULL if it could lead out. */
char *link_destination(const char *path, const char *target);
/* The target by which a link at path reaches destination. */
char *link_target(const char *path, const char *destination);
