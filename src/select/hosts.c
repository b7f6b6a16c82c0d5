#include "select/hosts.h"

#include "base/fs.h"
#include "base/lock.h"
#include "base/report.h"

#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>

enum {
	ABANDONED_SECONDS = 30 * 86400
};

static char *host_name(void)
{
	struct utsname host;
	uname(&host);
	return xstrdup(str_is_name(host.nodename) ? host.nodename : "unnamed");
}

char *host_dir(const char *root, const char *toolkit)
{
	auto_free char *host = host_name();
	return xasprintf("%s/hosts/%s/%s", root, host, toolkit);
}

char *any_host_dir(const char *root, const char *toolkit)
{
	return xasprintf("%s/hosts/_any/%s", root, toolkit);
}

static bool is_keyed_name(const char *name)
{
	return str_matches("compiler-* verdict-* build-*", name) &&
	       str_is_fingerprint(strchr(name, '-') + 1);
}

/* The plain names could be anybody's, so one of the others must vouch for them. */
static bool is_ours(const char *dir)
{
	auto_strlist names = { 0 };
	auto_free char *lock = path_join(dir, "lock");
	bool vouched = false;
	if (!path_is_real_dir(dir) || !path_list(dir, &names))
		return false;
	strlist_each (name, &names) {
		if (is_keyed_name(name))
			vouched = true;
		else if (
		        !str_matches(
		                "lock last gpus libraries compiler.sh .*.tmp-* .*" FS_TEMPORARY_MARK
		                "*",
		                name))
			return false;
	}
	return vouched || (names.count == 1 && lock_file_is_ours(lock));
}

void host_dirs_list(const char *root, const char *pattern, struct strlist *dirs)
{
	auto_strlist found = { 0 };
	auto_free char *whole = path_join("hosts/*", pattern);
	path_glob(root, whole, &found);
	strlist_each (dir, &found) {
		auto_free char *host = path_parent(dir);
		if (path_is_real_dir(host) && is_ours(dir))
			strlist_add(dirs, dir);
	}
}

/* Whether it is `depth` levels above directories that are all ours. */
static bool holds_only_ours(const char *dir, int depth)
{
	auto_strlist below = { 0 };
	if (!depth)
		return is_ours(dir);
	path_glob(dir, "*", &below);
	strlist_each (inner, &below)
		if (!holds_only_ours(inner, depth - 1))
			return false;
	return below.count > 0;
}

static bool is_closed_to_us(const char *path)
{
	struct stat st;
	return lstat(path, &st) == 0 && st.st_uid == 0 && access(path, W_OK) != 0 &&
	       errno == EACCES;
}

/* Renaming a directory takes no right in it, where emptying it would. */
static void set_aside(const char *dir, int depth)
{
	auto_free char *parent = path_parent(dir);
	auto_free char *unique = str_unique();
	auto_free char *moved = xasprintf("%s/.%s.set-aside-%s", parent, path_base(dir), unique);
	if (holds_only_ours(dir, depth) && rename(dir, moved) == 0)
		report(REPORT_NOTE,
		       "the superuser left files that are now in '%s', and can be deleted", moved);
}

bool host_dir_create(const char *root, const char *toolkit, struct error *err)
{
	auto_free char *dir = host_dir(root, toolkit);
	auto_free char *host = path_parent(dir);
	auto_free char *hosts = path_parent(host);
	auto_strlist inside = { 0 };
	path_glob(dir, "lock", &inside);
	path_glob(dir, "build-*", &inside);
	bool closed = is_closed_to_us(dir);
	strlist_each (path, &inside)
		closed = closed || is_closed_to_us(path);

	if (is_closed_to_us(hosts))
		set_aside(hosts, 2);
	else if (is_closed_to_us(host))
		set_aside(host, 1);
	else if (closed)
		set_aside(dir, 0);
	return fs_mkdirs(dir, err);
}

bool host_dir_is_abandoned(const char *dir)
{
	auto_free char *ours = host_name();
	auto_free char *host = path_parent(dir);
	auto_strlist files = { 0 };
	if (str_eq(path_base(host), ours))
		return false;
	/* Recalling a verdict writes nothing, so reading one counts too. */
	time_t since = time(NULL) - ABANDONED_SECONDS;
	path_glob(dir, "*", &files);
	strlist_each (file, &files) {
		struct stat st;
		if (lstat(file, &st) != 0 || st.st_mtime > since ||
		    (str_after(path_base(file), "verdict-") && st.st_atime > since))
			return false;
	}
	return true;
}

bool host_dir_remove(const char *dir, struct error *err)
{
	auto_free char *host = path_parent(dir);
	if (fs_remove(dir, err)) {
		rmdir(host);
		return true;
	}
	if (err->code != EACCES && err->code != EPERM)
		return false;
	report(REPORT_WARNING, "%s; another user made it, and it does no harm", err->message);
	error_release(err);
	return true;
}
