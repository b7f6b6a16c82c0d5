/* Looking upward for a project's files: project_search() of project.h. */
#include "select/project.h"

#include "base/path.h"
#include "base/report.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_strangers(const char *path, const struct stat *file)
{
	if (file->st_uid == geteuid() || file->st_uid == 0)
		return false;
	auto_free char *parent = path_parent(path);
	struct stat dir;
	if (stat(parent, &dir) != 0 || !(dir.st_mode & S_IWOTH) || dir.st_uid == file->st_uid)
		return false;
	/* Some teams leave their checkout open to all. */
	return (dir.st_mode & S_ISVTX) || !path_has(parent, ".git");
}

bool project_file_is_strangers(const char *path)
{
	struct stat file;
	return lstat(path, &file) == 0 && is_strangers(path, &file);
}

static bool counts(const char *path)
{
	static struct strlist mentioned;
	struct stat file;
	if (lstat(path, &file) != 0)
		return false;
	/* People do keep their root in ~/.cudaenv. */
	if (str_eq(path_base(path), PROJECT_FILE) && path_is_dir(path) && path_has(path, "format"))
		return false;
	if (!is_strangers(path, &file))
		return true;
	if (str_after(path_base(path), ".cuda") && !strlist_has(&mentioned, path) &&
	    report_is_heard()) {
		report(REPORT_WARNING,
		       "passing over '%s': it is another user's, in a directory that anybody can write to",
		       path);
		strlist_add(&mentioned, path);
	}
	return false;
}

struct search {
	struct strlist names;
	const char *limit;
	struct strlist *tried;
};

/* Goes up from `start`, and stops short of the directories that `stop`, if not NULL, is in. */
static char *search_from(const struct search *search, const char *start, const char *stop)
{
	for (auto_free char *dir = xstrdup(start);; str_replace(&dir, path_parent(dir))) {
		if ((stop && path_within(stop, dir)) ||
		    (search->limit && path_within(search->limit, dir)))
			return NULL;
		strlist_each (name, &search->names) {
			auto_free char *path = path_join(dir, name);
			if (search->tried)
				strlist_add(search->tried, path);
			if (counts(path))
				return str_steal(&path);
		}
		if (str_eq(dir, "/") || *dir != '/')
			return NULL;
	}
}

/* The shell's name for the working directory, if it has one that goes through a link. Borrowed. */
static const char *linked_name(const char *here)
{
	const char *name = getenv("PWD");
	if (!name || *name != '/' || str_eq(name, here) || !path_is_plain(name + 1))
		return NULL;
	return path_same(name, here) ? name : NULL;
}

static char *search_both_ways(const struct search *search, const char *here)
{
	const char *linked = linked_name(here);
	auto_free char *found = search_from(search, here, NULL);
	if (!linked)
		return str_steal(&found);

	/* What was found stands, unless the shell's way passes it too, and meets another before it.
	 */
	auto_free char *dir = found ? path_parent(found) : NULL;
	auto_free char *passed = xstrdup(linked);
	while (dir && !path_same(passed, dir)) {
		if (str_eq(passed, "/"))
			return str_steal(&found);
		str_replace(&passed, path_parent(passed));
	}
	auto_free char *nearer = search_from(search, linked, dir ? passed : NULL);
	if (!nearer)
		return str_steal(&found);
	auto_free char *parent = path_parent(nearer);
	auto_free char *real = path_resolve(parent);
	return path_join(real, path_base(nearer));
}

char *project_search(const char *names, const char *limit, struct strlist *tried)
{
	/* A deleted working directory is in no project. */
	auto_free char *here = getcwd(NULL, 0);
	struct search search = { .limit = limit, .tried = tried };
	strlist_words(&search.names, names, " ");
	char *found = here ? search_both_ways(&search, here) : NULL;
	strlist_release(&search.names);
	return found;
}
