/* store.h - the right to change a root, and its unpacked components, addressed by digest.
 *
 * One process changes a root at a time. It builds in a stage, syncs, and renames into place, so
 * readers need no lock, and whatever a killed process left is swept away by the next. */
#pragma once

#include "select/component.h"
#include "select/settings.h"
#include "store/tree.h"

struct store {
	const struct settings *settings; /* borrowed; NULL until opened */
	int lock;
	int wait_seconds; /* may be set before opening; as for lock_take() */
	bool is_scratch;  /* may be set after opening: its new trees need not survive a crash */
};
#define auto_store CLEANUP(store_close) struct store

/* Creates the root if need be, and waits for its lock. purpose tells others whom they wait for. */
bool store_open(struct store *store, const struct settings *settings, const char *purpose,
                struct error *err);
/* Removes what was staged and not published. May be called twice. */
void store_close(struct store *store);

/* A fresh name in the root, which is swept away unless it is published. */
char *store_stage(struct store *store);
/* The same under a fixed name, for whoever has the store open. */
char *store_scratch(const struct settings *settings, const char *name);

/* The directory of a stored component, in this root or a shared one; NULL if there is none. It
 * holds the directory STORE_TREE and the file STORE_INDEX. */
char *store_find(const struct settings *settings, const char *sha256);
#define STORE_TREE "tree"
#define STORE_INDEX "index"

/* Building a component: start a tree in a stage, fill it, seal it, then publish all together. */
bool store_start(struct tree *tree, const char *stage, struct error *err);
bool store_seal(struct tree *tree, struct error *err);
bool store_publish(struct store *store, const struct strlist *stages, const struct strlist *digests,
                   struct error *err);

/* Syncs the staged directory and makes it `path`, in one step where the filesystem can. Only a tree
 * of our own is replaced. */
bool store_replace(struct store *store, const char *stage, const char *path, struct error *err);
/* Takes a directory out of sight in one step, then deletes it. */
bool store_discard(struct store *store, const char *path, struct error *err);

/* Refuses if the components that are not stored yet are unlikely to fit. */
bool store_check_space(const struct settings *settings, const struct components *components,
                       struct error *err);
/* Where a component's download is kept until it is stored. */
char *store_download_path(const struct settings *settings, const struct component *component);

#define DOWNLOAD_SUFFIX ".cudaenv-part"
