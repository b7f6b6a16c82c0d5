/* The index and the link arithmetic of tree.h. */
#include "store/tree.h"

#include "base/path.h"
#include "base/rows.h"

#include <inttypes.h>

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

static void index_sort(struct index *index)
{
	if (index->count)
		qsort(index->items, index->count, sizeof(*index->items), compare_entries);
}

bool index_read(struct index *index, const char *path, struct error *err)
{
	auto_rows rows = { 0 };
	if (!rows_read(&rows, path, err))
		return false;
	array_each (row, &rows) {
		uint64_t size = 0;
		if (!str_has_word("f x l", row->items[0]) ||
		    !str_to_u64(row_field(row, 1), &size) || !path_is_plain(row_field(row, 3))) {
			error_set(err, "'%s' is damaged", path);
			return error_hint(err, "run 'cudaenv verify --repair'");
		}
		*array_push(index) =
		        (struct entry){ (enum entry_type)row->items[0][0], size,
			                str_steal(&row->items[2]), str_steal(&row->items[3]) };
	}
	index_sort(index);
	return true;
}

bool index_try_read(struct index *index, const char *path)
{
	/* It is for 'cudaenv verify' to report a damaged tree. */
	auto_error ignored = { 0 };
	return index_read(index, path, &ignored);
}

char *index_text(struct index *index)
{
	struct strbuf text = { 0 };
	index_sort(index);
	array_each (entry, index) {
		strbuf_printf(&text, "%c\t%" PRIu64 "\t", entry->type, entry->size);
		row_write(&text, entry->value, entry->path);
	}
	return strbuf_detach(&text);
}

const struct entry *index_find(const struct index *index, const char *path)
{
	struct entry key = { .path = (char *)path };
	return index->count
	               ? bsearch(&key, index->items, index->count, sizeof(key), compare_entries)
	               : NULL;
}

void index_release(struct index *index)
{
	array_each (entry, index) {
		free(entry->value);
		free(entry->path);
	}
	free(index->items);
	*index = (struct index){ 0 };
}

char *link_destination(const char *path, const char *target)
{
	auto_strlist place = { 0 };
	auto_strlist steps = { 0 };
	strlist_words(&place, path, "/");
	strlist_words(&steps, target, "/");
	if (*target == '/' || !steps.count || !place.count)
		return NULL;
	strlist_remove(&place, place.count - 1);

	/* ".." is safe only at the start, where it climbs real directories and not other links. */
	bool descended = false;
	strlist_each (step, &steps) {
		if (str_eq(step, "..")) {
			if (descended || !place.count)
				return NULL;
			strlist_remove(&place, place.count - 1);
		} else if (!str_eq(step, ".")) {
			descended = true;
			strlist_add(&place, step);
		}
	}
	return strlist_join(&place, "/");
}

char *link_target(const char *path, const char *destination)
{
	auto_strlist from = { 0 };
	auto_strlist to = { 0 };
	strlist_words(&from, path, "/");
	strlist_words(&to, destination, "/");
	while (from.count > 1 && to.count && str_eq(from.items[0], to.items[0])) {
		strlist_remove(&from, 0);
		strlist_remove(&to, 0);
	}
	for (size_t i = 1; i < from.count; i++)
		strlist_insert(&to, 0, "..");
	return to.count ? strlist_join(&to, "/") : xstrdup(".");
}
