#include "store/tree.h"

#include "base/fs.h"
#include "store/digest.h"

#include <errno.h>

enum {
	BUFFER_SIZE = 256 << 10,
	KEPT_IN_CACHE = 16 << 20,
	WRITEBACK_STEP = 16 << 20,
	NAME_LIMIT = 1024,
};

bool tree_create(struct tree *tree, const char *dir, struct error *err)
{
	if (!fs_mkdirs(dir, err))
		return false;
	*tree = (struct tree){ .dir = xstrdup(dir),
		               .fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
		               .parent_fd = -1,
		               .buffer = xrealloc(NULL, BUFFER_SIZE) };
	return tree->fd >= 0 || error_errno(err, "cannot open '%s'", dir);
}

void tree_release(struct tree *tree)
{
	if (!tree->dir)
		return;
	cleanup_close(&tree->fd);
	cleanup_close(&tree->parent_fd);
	index_release(&tree->index);
	free(tree->dir);
	free(tree->parent);
	free(tree->buffer);
	*tree = (struct tree){ 0 };
}

static bool is_acceptable(const char *path)
{
	for (const char *at = path; *at; at++)
		if ((unsigned char)*at < 0x20 || *at == 0x7f)
			return false;
	return path_is_plain(path) && strlen(path) <= NAME_LIMIT;
}

static int descend(const struct tree *tree, int from, const char *name)
{
	int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd = openat(from, name, flags);
	if (fd >= 0 || errno != ENOENT || mkdirat(from, name, 0755) != 0)
		return fd;
	fd = openat(from, name, flags);
	if (fd >= 0)
		fs_inherit_owner(fd, tree->dir);
	return fd;
}

/* Makes parent_fd the directory that holds path, creating it one real directory at a time. */
static bool enter_parent(struct tree *tree, const char *path, struct error *err)
{
	if (!is_acceptable(path))
		return error_set(err, "refusing the name '%.200s'", path);
	auto_free char *parent = path_parent(path);
	if (str_eq(parent, tree->parent))
		return true;
	auto_strlist steps = { 0 };
	strlist_words(&steps, parent, "/");
	str_replace(&tree->parent, NULL);
	for (size_t i = 0; i < steps.count; i++) {
		int next = descend(tree, i ? tree->parent_fd : tree->fd, steps.items[i]);
		cleanup_close(&tree->parent_fd);
		tree->parent_fd = next;
		if (next < 0 && (errno == ELOOP || errno == ENOTDIR))
			return error_set(err,
			                 "refusing '%s': '%s' is a link or a file, not a directory",
			                 path, steps.items[i]);
		if (next < 0)
			return error_errno(err, "cannot create '%s'", path);
	}
	tree->parent = str_steal(&parent);
	return true;
}

bool tree_has(struct tree *tree, const char *path)
{
	struct stat st;
	return fstatat(tree->fd, path, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool note(struct tree *tree, enum entry_type type, uint64_t size, const char *value,
                 const char *path)
{
	*array_push(&tree->index) = (struct entry){ type, size, xstrdup(value), xstrdup(path) };
	tree->size += size;
	return true;
}

static mode_t mode_of(bool program)
{
	return program ? 0555 : 0444;
}

bool tree_add_stream(struct tree *tree, const char *path, bool program, struct input input,
                     struct error *err)
{
	if (!enter_parent(tree, path, err))
		return false;
	auto_close int fd = openat(tree->parent_fd, path_base(path),
	                           O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_of(program));
	if (fd < 0)
		return error_errno(err, "cannot create '%s'", path);

	auto_digest *digest = digest_new();
	uint64_t size = 0;
	uint64_t flushed = 0;
	for (ssize_t got; (got = input.read(input.context, tree->buffer, BUFFER_SIZE, err));) {
		if (got < 0)
			return false;
		if (!fs_write_all(fd, tree->buffer, (size_t)got))
			return error_errno(err, "cannot write '%s'", path);
		digest_add(digest, tree->buffer, (size_t)got);
		size += (uint64_t)got;
		/* Writing back while we decode leaves little for the sync at the end. */
		if (size - flushed >= WRITEBACK_STEP) {
			sync_file_range(fd, (off_t)flushed, 0, SYNC_FILE_RANGE_WRITE);
			/* Reusing these pages is quicker than filling the cache with gigabytes. */
			if (flushed > KEPT_IN_CACHE)
				posix_fadvise(fd, KEPT_IN_CACHE, (off_t)flushed - KEPT_IN_CACHE,
				              POSIX_FADV_DONTNEED);
			flushed = size;
		}
	}
	if (close(fd_steal(&fd)) != 0) /* NFS reports a full disk only now. */
		return error_errno(err, "cannot write '%s'", path);
	auto_free char *sha256 = digest_finish(digest);
	return note(tree, program ? ENTRY_PROGRAM : ENTRY_FILE, size, sha256, path);
}

static ssize_t read_text(void *context, void *buffer, size_t size, struct error *err)
{
	(void)err;
	const char **text = context;
	size_t length = strnlen(*text, size);
	memcpy(buffer, *text, length);
	*text += length;
	return (ssize_t)length;
}

bool tree_add_text(struct tree *tree, const char *path, bool program, const char *text,
                   struct error *err)
{
	return tree_add_stream(tree, path, program, (struct input){ read_text, &text }, err);
}

static ssize_t read_descriptor(void *context, void *buffer, size_t size, struct error *err)
{
	ssize_t got = read(*(int *)context, buffer, size);
	if (got < 0)
		error_errno(err, "cannot read a file");
	return got;
}

bool tree_add_copy(struct tree *tree, const char *path, const char *source, struct error *err)
{
	auto_close int fd = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat st;
	if (fd < 0 || fstat(fd, &st) != 0)
		return error_errno(err, "cannot read '%s'", source);
	return tree_add_stream(tree, path, st.st_mode & S_IXUSR,
	                       (struct input){ read_descriptor, &fd }, err);
}

bool tree_add_shared(struct tree *tree, const char *path, const char *source,
                     const struct entry *like, struct error *err)
{
	if (!enter_parent(tree, path, err))
		return false;
	if (!fs_share(source, tree->parent_fd, path_base(path),
	              mode_of(like->type == ENTRY_PROGRAM)))
		return error_errno(err, "cannot create '%s'", path);
	return note(tree, like->type, like->size, like->value, path);
}

bool tree_add_link(struct tree *tree, const char *path, const char *target, struct error *err)
{
	if (!enter_parent(tree, path, err))
		return false;
	if (symlinkat(target, tree->parent_fd, path_base(path)) != 0)
		return error_errno(err, "cannot create '%s'", path);
	return note(tree, ENTRY_LINK, 0, target, path);
}

bool tree_add_link_to(struct tree *tree, const char *path, const char *destination,
                      struct error *err)
{
	auto_free char *target = link_target(path, destination);
	return tree_has(tree, path) || tree_add_link(tree, path, target, err);
}

void tree_drop_dangling_links(struct tree *tree)
{
	size_t kept = 0;
	array_each (entry, &tree->index) {
		bool dangles = entry->type == ENTRY_LINK && *entry->value != '/' &&
		               faccessat(tree->fd, entry->path, F_OK, 0) != 0;
		if (dangles && unlinkat(tree->fd, entry->path, 0) == 0) {
			free(entry->path);
			free(entry->value);
		} else {
			tree->index.items[kept++] = *entry;
		}
	}
	tree->index.count = kept;
}

bool tree_carry(struct tree *tree, const char *path, const char *source, struct error *err)
{
	auto_free char *target = path_read_link(source);
	struct stat st;
	if (!enter_parent(tree, path, err))
		return false;
	unlinkat(tree->parent_fd, path_base(path), 0);
	if (target ? symlinkat(target, tree->parent_fd, path_base(path)) == 0
	           : stat(source, &st) == 0 &&
	                     fs_share(source, tree->parent_fd, path_base(path), st.st_mode & 0777))
		return true;
	return error_errno(err, "cannot keep '%s'", source);
}
