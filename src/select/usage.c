#include "select/usage.h"

#include "base/fs.h"

/* Who keeps a name alive: a toolkit, by its index, or one of these. */
enum {
	KEEPER_NONE = -1,
	KEEPER_OTHERS = -2,
};

struct names {
	struct name {
		ino_t inode;
		uint64_t bytes;
		long keeper;
	} * items;
	size_t count;
	long keeper; /* of those being added */
};

static bool add_name(const char *path, const struct stat *st, void *context, struct error *err)
{
	(void)path, (void)err;
	struct names *names = context;
	*array_push(names) =
	        (struct name){ st->st_ino, (uint64_t)st->st_blocks * 512, names->keeper };
	return true;
}

static void add_tree(struct names *names, const char *dir, long keeper)
{
	/* The size is only shown, so what cannot be read is left out of it. */
	auto_error ignored = { 0 };
	names->keeper = keeper;
	fs_walk(dir, add_name, names, &ignored);
}

static long together(long one, long other)
{
	if (one == KEEPER_NONE || other == KEEPER_NONE)
		return one == KEEPER_NONE ? other : one;
	return one == other ? one : KEEPER_OTHERS;
}

static long keeper_of_stored(const char *sha256, const char *root, const struct toolkits *toolkits)
{
	long keeper = KEEPER_NONE;
	array_each (toolkit, toolkits)
		array_each (component, &toolkit->record.components)
			if (str_eq(toolkit->root, root) && str_eq(component->sha256, sha256))
				keeper = together(keeper, toolkit - toolkits->items);
	return keeper;
}

static int by_inode(const void *a, const void *b)
{
	ino_t first = ((const struct name *)a)->inode;
	ino_t second = ((const struct name *)b)->inode;
	return (first > second) - (first < second);
}

uint64_t root_usage(const char *root, const struct toolkits *toolkits, uint64_t *frees)
{
	struct names names = { 0 };
	auto_strlist stored = { 0 };
	auto_free char *compilers = path_join(root, "compilers");
	add_tree(&names, compilers, KEEPER_OTHERS);
	array_each (toolkit, toolkits)
		if (str_eq(toolkit->root, root) && path_within(toolkit->path, root))
			add_tree(&names, toolkit->path, toolkit - toolkits->items);
	path_glob(root, "store/*", &stored);
	strlist_each (dir, &stored)
		add_tree(&names, dir, keeper_of_stored(path_base(dir), root, toolkits));
	if (names.count)
		qsort(names.items, names.count, sizeof(*names.items), by_inode);

	uint64_t total = 0;
	for (size_t i = 0; i < names.count;) {
		struct name file = names.items[i];
		while (++i < names.count && names.items[i].inode == file.inode)
			file.keeper = together(file.keeper, names.items[i].keeper);
		total += file.bytes;
		if (file.keeper >= 0)
			frees[file.keeper] += file.bytes;
	}
	free(names.items);
	return total;
}
