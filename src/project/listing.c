#include "project/listing.h"

#include "base/fs.h"
#include "project/words.h"

#include <dirent.h>

enum {
	ANY_DEPTH = 32,
	/* After this many entries with nothing to read, a directory and those below it are data. */
	BARREN_LIMIT = 10000,
};

#define KIND_ROW(reader, pass, deepest, marks, patterns)                                           \
	{ reader, pass, deepest, marks " " patterns },
static const struct kind {
	reader *read;
	enum pass pass;
	int deepest;
	const char *patterns;
} kinds[] = { FILE_KINDS(KIND_ROW) };

struct directory {
	char *name;
	struct standing standing; /* of its files */
	bool is_in_focus;
	size_t region; /* it shares a count of barren entries with its barren parent */
};

struct walk {
	struct listing *listing;
	const char *top;
	const struct focus *focus;
	bool is_glance;
	struct rows patterns; /* of each kind */
	size_t entries;
	struct {
		struct directory *items;
		size_t count;
	} queue;
	struct {
		size_t *items;
		size_t count;
	} barren; /* by region */
};

/* One directory's entries, by their base names. */
struct contents {
	struct strlist files, dirs;
	bool has_readable; /* even if a glance leaves it out of `files` */
	bool starts_build;
	bool is_made; /* by a build or an installer, under whatever name */
	bool is_checkout;
};

static void contents_release(struct contents *contents)
{
	strlist_release(&contents->files);
	strlist_release(&contents->dirs);
}

static const struct kind *kind_of(const struct walk *walk, const struct directory *dir,
                                  const char *base)
{
	auto_free char *name = path_join(dir->name, base);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (dir->standing.depth > kinds[i].deepest)
			continue;
		strlist_each (pattern, &walk->patterns.items[i])
			if (str_fits(pattern, strchr(pattern, '/') ? name : base))
				return &kinds[i];
	}
	return NULL;
}

/* Links to directories are not followed. */
static void take_entry(struct contents *contents, struct walk *walk, const struct directory *dir,
                       const char *path, const struct dirent *entry)
{
	const char *base = entry->d_name;
	auto_free char *whole = entry->d_type == DT_UNKNOWN ? path_join(path, base) : NULL;
	bool is_dir = whole ? path_is_real_dir(whole) : entry->d_type == DT_DIR;
	if (str_has_word("CMakeCache.txt CACHEDIR.TAG pyvenv.cfg conda-meta meson-info", base))
		contents->is_made = true;
	/* A submodule has a file named .git, and is part of this project. */
	if (str_has_word(".git .hg", base) && (is_dir || !is_checkout(walk->top)))
		contents->is_checkout = true;
	if (!is_dir && str_has_word(BUILD_MARKS, base))
		contents->starts_build = true;
	const struct kind *kind = is_dir ? NULL : kind_of(walk, dir, base);
	contents->has_readable = contents->has_readable || kind;
	if (is_dir)
		strlist_add(&contents->dirs, base);
	else if (!kind)
		walk->barren.items[dir->region]++;
	else if (!walk->is_glance || kind->pass == PASS_BUILD)
		strlist_add(&contents->files, base);
}

static bool leads_to_focus(const struct walk *walk, const char *name)
{
	return !*name || path_within(walk->focus->dir, name);
}

static void read_directory(struct contents *contents, struct walk *walk,
                           const struct directory *dir)
{
	auto_free char *path = path_join(walk->top, dir->name);
	bool may_be_data = !leads_to_focus(walk, dir->name);
	if (may_be_data && walk->barren.items[dir->region]++ > BARREN_LIMIT)
		return;
	DIR *stream = opendir(path);
	if (!stream)
		return;
	for (struct dirent *entry; (entry = readdir(stream)) && ++walk->entries < ENTRY_LIMIT;) {
		take_entry(contents, walk, dir, path, entry);
		if (may_be_data && !contents->has_readable &&
		    walk->barren.items[dir->region] > BARREN_LIMIT)
			break;
	}
	closedir(stream);
	strlist_sort(&contents->files);
	strlist_sort(&contents->dirs);
}

static void enqueue(struct walk *walk, const struct directory *parent, const char *base,
                    bool has_own_region)
{
	struct directory dir = { path_join(parent->name, base), parent->standing,
		                 parent->is_in_focus, parent->region };
	bool is_on_the_way = leads_to_focus(walk, dir.name);
	dir.standing.depth++;
	dir.standing.is_example = dir.standing.is_example || words_have(WORDS_EXAMPLE_DIR, base);
	if (is_on_the_way) {
		dir.standing = (struct standing){ 0 };
		dir.is_in_focus = str_eq(dir.name, walk->focus->dir);
	}
	bool is_own = *base == '.' ? words_have(WORDS_HIDDEN_DIR, base)
	                           : !words_have(WORDS_NOT_OWN_DIR, base);
	bool is_near = walk->is_glance ? dir.standing.depth == 1 && !dir.standing.is_example
	                               : dir.standing.depth <= ANY_DEPTH;
	if (!is_on_the_way && !(is_own && is_near)) {
		free(dir.name);
		return;
	}
	if (has_own_region) {
		dir.region = walk->barren.count;
		array_push(&walk->barren);
	}
	*array_push(&walk->queue) = dir;
}

static void list_directory(struct walk *walk, struct directory dir)
{
	struct listing *listing = walk->listing;
	CLEANUP(contents_release) struct contents contents = { 0 };
	bool is_on_the_way = leads_to_focus(walk, dir.name);
	read_directory(&contents, walk, &dir);
	if (*dir.name && contents.is_checkout && !listing->other_checkout)
		listing->other_checkout = xstrdup(dir.name);
	bool is_other_build = contents.starts_build && !dir.is_in_focus;
	if (!is_on_the_way && (contents.is_made || contents.is_checkout || is_other_build))
		return;
	strlist_each (base, &contents.files) {
		const struct kind *kind = kind_of(walk, &dir, base);
		/* Builds share headers and fragments of build files, but seldom kernels. */
		if (dir.is_in_focus || !str_ends(base, ".cu"))
			*array_push(listing) =
			        (struct listed){ path_join(dir.name, base), kind->read, kind->pass,
				                 dir.standing };
	}
	strlist_each (base, &contents.dirs)
		enqueue(walk, &dir, base, is_on_the_way || contents.has_readable);
}

void listing_make(struct listing *listing, const char *top, const struct focus *focus,
                  bool is_glance)
{
	struct walk walk = { listing, top, focus, .is_glance = is_glance };
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		strlist_words(array_push(&walk.patterns), kinds[i].patterns, " ");
	array_push(&walk.barren);
	*array_push(&walk.queue) = (struct directory){ xstrdup(""), .is_in_focus = !*focus->dir };
	for (size_t i = 0; i < walk.queue.count && walk.entries < ENTRY_LIMIT; i++)
		list_directory(&walk, walk.queue.items[i]);
	listing->is_cut_short = walk.entries >= ENTRY_LIMIT;

	array_each (dir, &walk.queue)
		free(dir->name);
	free(walk.queue.items);
	free(walk.barren.items);
	rows_release(&walk.patterns);
}

void listing_release(struct listing *listing)
{
	array_each (listed, listing)
		free(listed->name);
	free(listing->items);
	free(listing->other_checkout);
}
