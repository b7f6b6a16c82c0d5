#include "store/inspect.h"

#include "base/fs.h"
#include "select/root.h"
#include "store/digest.h"
#include "store/store.h"

struct walk {
	struct inspection *result;
	const char *dir;
	const struct index *index;
	bool *seen;
	bool thorough;
};

static bool is_unchanged(const struct walk *walk, const struct entry *entry, const struct stat *st)
{
	auto_free char *path = path_join(walk->dir, entry->path);
	if (entry->type == ENTRY_LINK) {
		auto_free char *target = path_read_link(path);
		return str_eq(target, entry->value);
	}
	if (!S_ISREG(st->st_mode) || (uint64_t)st->st_size != entry->size ||
	    (entry->type == ENTRY_PROGRAM && !(st->st_mode & S_IXUSR)))
		return false;
	if (!walk->thorough && st->st_nlink > 1)
		return true;
	/* A file that cannot be read counts as changed. */
	auto_error unreadable = { 0 };
	auto_free char *sha256 = digest_file(path, &unreadable);
	return str_eq(sha256, entry->value);
}

static bool compare(const char *path, const struct stat *st, void *context, struct error *err)
{
	(void)err;
	struct walk *walk = context;
	const struct entry *entry = index_find(walk->index, path);
	if (entry) {
		walk->seen[entry - walk->index->items] = true;
		if (!is_unchanged(walk, entry, st))
			strlist_add(&walk->result->changed, path);
	} else if (!path_within(path, META_DIR) && !strstr(path, "/__pycache__/")) {
		strlist_add(&walk->result->extra, path);
	}
	return true;
}

static bool inspect_against(struct inspection *result, const char *dir, const char *index_path,
                            bool thorough, struct error *err)
{
	auto_index index = { 0 };
	if (!index_read(&index, index_path, err))
		return false;
	auto_free bool *seen = xcalloc(index.count, sizeof(bool));
	struct walk walk = { result, dir, &index, seen, thorough };
	if (!fs_walk(dir, compare, &walk, err))
		return false;
	result->files = index.count;
	for (size_t i = 0; i < index.count; i++) {
		/* A view's links lead out of it, to files that may have gone. */
		const struct entry *entry = &index.items[i];
		if (!seen[i] || (thorough && entry->type == ENTRY_LINK && *entry->value == '/' &&
		                 !path_exists(entry->value)))
			strlist_add(&result->missing, entry->path);
	}
	return true;
}

bool inspect(struct inspection *result, const char *home, bool thorough, struct error *err)
{
	auto_free char *index = path_join(home, META_FILES);
	return inspect_against(result, home, index, thorough, err);
}

bool inspect_stored(const char *stored)
{
	auto_inspection found = { 0 };
	/* A component that cannot be read counts as damaged, and is fetched again. */
	auto_error unreadable = { 0 };
	auto_free char *dir = path_join(stored, STORE_TREE);
	auto_free char *index = path_join(stored, STORE_INDEX);
	return inspect_against(&found, dir, index, true, &unreadable) && !found.changed.count &&
	       !found.missing.count && !found.extra.count;
}

void inspection_release(struct inspection *result)
{
	strlist_release(&result->changed);
	strlist_release(&result->missing);
	strlist_release(&result->extra);
}
