/* root.h - the directory that toolkits are kept in. docs/storage.md describes its layout. */
#pragma once

#include "base/error.h"

/* Within a toolkit's directory in ROOT/versions. */
#define META_DIR ".cudaenv-meta"
#define META_RECORD META_DIR "/record"
#define META_FILES META_DIR "/files"

/* Refuses a root of a newer format. One that does not exist yet is fine. */
bool root_check(const char *root, struct error *err);
/* Checks it, and creates it if need be. */
bool root_create(const char *root, struct error *err);

/* Where this host keeps what it learnt about a toolkit. Hosts may share a root. */
char *root_host_dir(const char *root, const char *toolkit);

/* Tells the hook in every open shell that toolkits or the global choice changed. */
void root_touch(const char *root);
