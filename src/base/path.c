#include "base/path.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(const char *dir, const char *name)
{
	struct strbuf buf = { 0 };
	strbuf_puts(&buf, dir);
	if (*dir && !str_ends(dir, "/"))
		strbuf_putc(&buf, '/');
	strbuf_puts(&buf, name);
	return strbuf_detach(&buf);
}

char *path_parent(const char *path)
{
	const char *slash = strrchr(path, '/');
	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

const char *path_within(const char *path, const char *dir)
{
	const char *rest = str_after(path, dir);
	if (!rest || !*rest || str_ends(dir, "/"))
		return rest;
	return *rest == '/' ? rest + 1 : NULL;
}

char *path_resolve(const char *path)
{
	char *real = realpath(path, NULL);
	if (real)
		return real;
	auto_free char *parent = path_parent(path);
	if (str_eq(parent, path))
		return xstrdup(path);
	auto_free char *above = path_resolve(parent);
	const char *name = path_base(path);
	if (str_eq(name, ".."))
		return path_parent(above);
	return !*name || str_eq(name, ".") ? str_steal(&above) : path_join(above, name);
}

bool path_is_plain(const char *path)
{
	for (;;) {
		size_t length = strcspn(path, "/");
		if (length <= 2 && strspn(path, ".") == length)
			return false;
		if (!path[length])
			return true;
		path += length + 1;
	}
}

const char *path_skip_parents(const char *path, size_t *steps)
{
	size_t count = 0;
	for (; str_after(path, "../"); count++)
		path += strlen("../");
	if (steps)
		*steps = count;
	return path;
}

char *path_read_link(const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target));
	return length < 0 ? NULL : xstrndup(target, (size_t)length);
}

bool path_is_taken(const char *path)
{
	struct stat st;
	return lstat(path, &st) == 0;
}

bool path_is_real_dir(const char *path)
{
	struct stat st;
	return lstat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool path_is_dir(const char *path)
{
	struct stat st;
	return stat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

bool path_is_program(const char *path)
{
	struct stat st;
	return stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0;
}

bool path_has(const char *dir, const char *name)
{
	auto_free char *path = path_join(dir, name);
	return path_exists(path);
}

bool path_same(const char *a, const char *b)
{
	struct stat first;
	struct stat second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

void path_stamp(struct strbuf *buf, const char *path)
{
	/* Not the inode or device, which differ between mounts of one image. */
	struct stat st;
	if (stat(path, &st) == 0)
		strbuf_printf(buf, "%s %lld %lld.%ld %o;", path, (long long)st.st_size,
		              (long long)st.st_mtim.tv_sec, st.st_mtim.tv_nsec, st.st_mode);
	else
		strbuf_puts(buf, "none;");
}

bool path_list(const char *dir, struct strlist *names)
{
	DIR *stream = opendir(dir);
	if (!stream)
		return false;
	for (struct dirent *entry; (entry = readdir(stream));)
		if (!str_eq(entry->d_name, ".") && !str_eq(entry->d_name, ".."))
			strlist_add(names, entry->d_name);
	closedir(stream);
	strlist_sort(names);
	return true;
}

void path_glob(const char *dir, const char *pattern, struct strlist *paths)
{
	const char *slash = strchr(pattern, '/');
	auto_free char *first =
	        slash ? xstrndup(pattern, (size_t)(slash - pattern)) : xstrdup(pattern);
	auto_strlist names = { 0 };
	if (strpbrk(first, "*?["))
		path_list(dir, &names);
	else if (path_has(dir, first))
		strlist_add(&names, first);
	strlist_each (name, &names) {
		if (fnmatch(first, name, FNM_PERIOD) != 0)
			continue;
		auto_free char *path = path_join(dir, name);
		if (slash)
			path_glob(path, slash + 1, paths);
		else
			strlist_add(paths, path);
	}
}

char *path_search(const char *list, const char *name)
{
	auto_strlist dirs = { 0 };
	strlist_words(&dirs, list, ":");
	strlist_each (dir, &dirs) {
		auto_free char *path = path_join(dir, name);
		if (*dir == '/' && path_is_program(path))
			return str_steal(&path);
	}
	return NULL;
}

char *path_self(void)
{
	static const char replaced[] = " (deleted)";
	char *path = path_read_link("/proc/self/exe");
	if (!path) /* A chroot may have no /proc. */
		return path_resolve((const char *)getauxval(AT_EXECFN)); // NOLINT(*-int-to-ptr)
	if (str_ends(path, replaced))
		path[strlen(path) - strlen(replaced)] = '\0';
	return path;
}

char *path_helper(const char *name)
{
	static const char *const places[] = { "../libexec/cudaenv", "../lib/cudaenv", "." };
	auto_free char *self = path_self();
	auto_free char *dir = path_parent(self);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		auto_free char *path = xasprintf("%s/%s/%s", dir, places[i], name);
		if (path_exists(path))
			return path_resolve(path);
	}
	return path_join(PKGLIBEXECDIR, name);
}
