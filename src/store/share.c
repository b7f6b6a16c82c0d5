#include "store/share.h"

#include "base/fs.h"
#include "store/store.h"

#include <stdio.h>

static int by_content(const void *a, const void *b)
{
	const struct entry *first = a;
	const struct entry *second = b;
	int order = strcmp(first->value, second->value);
	return order ? order : (int)first->type - (int)second->type;
}

static void list_files(struct index *files, const char *component)
{
	auto_free char *path = path_join(component, STORE_INDEX);
	auto_index index = { 0 };
	index_try_read(&index, path);
	array_each (entry, &index)
		if (entry->type != ENTRY_LINK && entry->size)
			*array_push(files) =
			        (struct entry){ entry->type, entry->size, xstrdup(entry->value),
				                xasprintf("%s/" STORE_TREE "/%s", component,
				                          entry->path) };
}

/* The stored one may have been edited since its digest was taken. */
static bool are_equal(const char *stored, const char *staged)
{
	auto_close int first = open(stored, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	auto_close int second = open(staged, O_RDONLY | O_CLOEXEC);
	struct stat one;
	struct stat other;
	if (fstat(first, &one) != 0 || fstat(second, &other) != 0 || one.st_mode != other.st_mode ||
	    one.st_size != other.st_size)
		return false;
	char a[32 << 10];
	char b[sizeof(a)];
	for (;;) {
		ssize_t got = read(first, a, sizeof(a));
		if (got <= 0)
			return got == 0;
		if (read(second, b, (size_t)got) != got || memcmp(a, b, (size_t)got) != 0)
			return false;
	}
}

void share_with_store(const char *store_dir, const struct strlist *stages)
{
	auto_strlist components = { 0 };
	auto_index stored = { 0 };
	auto_index staged = { 0 };
	path_glob(store_dir, "*", &components);
	strlist_each (component, &components)
		if (str_is_sha256(path_base(component)))
			list_files(&stored, component);
	if (!stored.count)
		return;
	qsort(stored.items, stored.count, sizeof(*stored.items), by_content);
	strlist_each (stage, stages)
		list_files(&staged, stage);
	array_each (file, &staged) {
		const struct entry *twin =
		        bsearch(file, stored.items, stored.count, sizeof(*twin), by_content);
		if (!twin || !are_equal(twin->path, file->path))
			continue;
		auto_free char *beside = fs_temporary_name(file->path);
		if (link(twin->path, beside) == 0 && rename(beside, file->path) != 0)
			unlink(beside);
	}
}
