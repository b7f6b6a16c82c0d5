/* fs.h - reading files with a limit, and changing the disk in steps that happen whole. */
#pragma once

#include "base/error.h"
#include "base/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Appends a regular file of at most limit bytes. Never blocks on a FIFO or a device. */
bool fs_read(const char *path, size_t limit, struct strbuf *content, struct error *err);
/* The same for a file that may well be missing. */
bool fs_try_read(const char *path, size_t limit, struct strbuf *content);
/* The text of such a file, or NULL. */
char *fs_read_text(const char *path, size_t limit);

/* Whether it is a regular file, and no link, that begins with this text. */
bool fs_starts_with(const char *path, const char *start);

/* False with errno set. */
bool fs_write_all(int fd, const void *data, size_t length);

/* Replaces path by a synced file or by a link: a reader sees the old one or the new. */
bool fs_write(const char *path, const char *data, size_t length, mode_t mode, struct error *err);
/* The first half of that: returns the name of the synced file, for fs_rename(); or NULL. */
char *fs_stage(const char *path, const char *data, size_t length, mode_t mode, struct error *err);
/* Creates the parent directories, and writes nothing if the file already has this text. */
bool fs_write_text(const char *path, const char *text, mode_t mode, struct error *err);
bool fs_symlink(const char *target, const char *path, struct error *err);
/* A name beside path for building its replacement, unique among hosts, containers and
 * processes. It has FS_TEMPORARY_MARK in it. */
char *fs_temporary_name(const char *path);
#define FS_TEMPORARY_MARK ".cudaenv-tmp-"
/* What the superuser makes in another's directory, from a container or under sudo, becomes theirs.
 * The functions here do this themselves. */
void fs_inherit_owner(int fd, const char *dir);

/* Renames, then syncs the new parent. */
bool fs_rename(const char *from, const char *to, struct error *err);
/* Flushes the filesystem that holds dir. */
bool fs_sync(const char *dir, struct error *err);

/* With its parents. New directories are readable by all, whatever the umask. */
bool fs_mkdirs(const char *path, struct error *err);
/* Removes a file or a tree, never following a link or entering a mount. A missing path is no error.
 */
bool fs_remove(const char *path, struct error *err);
/* The same for scratch files, which do no harm if they stay. */
void fs_try_remove(const char *path);

/* Makes name in dirfd hold what source holds: a hard link, else a reflink, else a copy.
 * False with errno set. */
bool fs_share(const char *source, int dirfd, const char *name, mode_t mode);
/* The same, but never a hard link. */
bool fs_copy(const char *source, int dirfd, const char *name, mode_t mode);

/* Calls visit for everything below dir but directories, in sorted order, with the path relative
 * to dir. Follows no link. Stops at the first false. */
typedef bool fs_visitor(const char *path, const struct stat *st, void *context, struct error *err);
bool fs_walk(const char *dir, fs_visitor *visit, void *context, struct error *err);
