#include "select/root.h"

#include "base/fs.h"

#include <time.h>

#define ROOT_FORMAT "1"

static const char root_names[] =
        "format versions store compilers env shims current previous digests "
        "hosts downloads tmp comparisons lock changed";

/* NULL unless the file holds a number, as ours does. */
static char *read_format(const char *root)
{
	auto_free char *path = path_join(root, "format");
	auto_free char *text = fs_read_text(path, 64);
	return text && str_only(str_trim(text), "0123456789.") ? xstrdup(str_trim(text)) : NULL;
}

bool root_is_readable(const char *root)
{
	auto_free char *format = read_format(root);
	return !format || str_eq(format, ROOT_FORMAT);
}

bool root_check(const char *root, struct error *err)
{
	if (root_is_readable(root))
		return true;
	auto_free char *format = read_format(root);
	error_set(err,
	          "the root '%s' has format '%s', and this cudaenv knows only format " ROOT_FORMAT,
	          root, str_or(format, "?"));
	return error_hint(err, "upgrade cudaenv, or set CUDAENV_ROOT to another directory");
}

bool root_exists(const char *root)
{
	auto_free char *format = read_format(root);
	auto_free char *path = path_join(root, "format");
	auto_strlist records = { 0 };
	/* A cache may have kept some directories of a root, and not its files. */
	if (!path_is_taken(path))
		path_glob(root, "versions/*/" META_RECORD, &records);
	return format || records.count;
}

bool root_check_for_writing(const char *root, struct error *err)
{
	/* Listed first: one who creates the root beside us writes its format before any of these.
	 */
	auto_strlist names = { 0 };
	path_list(root, &names);
	if (root_exists(root))
		return root_check(root, err);
	strlist_each (name, &names) {
		if (!str_has_word(root_names, name))
			continue;
		auto_free char *below = path_join(root, "cudaenv");
		auto_free char *quoted = str_shell_quote(below);
		error_set(err, "'%s' is no root of cudaenv's, and already has a '%s' of its own",
		          root, name);
		return error_hint(
		        err, "nothing was changed; use a sub-directory: export CUDAENV_ROOT=%s",
		        quoted);
	}
	return true;
}

bool root_create(const char *root, struct error *err)
{
	auto_free char *path = path_join(root, "format");
	if (!root_check_for_writing(root, err))
		return false;
	if (path_exists(path))
		return true;
	bool restored = root_exists(root);
	return (restored || root_note_location(root, err)) &&
	       fs_write_text(path, ROOT_FORMAT "\n", 0644, err);
}

bool root_is_our_tree(const char *dir)
{
	return path_has(dir, META_DIR);
}

bool root_refuse(const char *path, struct error *err)
{
	error_set(err, "'%s' is in the way, and cudaenv did not make it", path);
	return error_hint(err, "move it away, or set CUDAENV_ROOT to a new directory");
}

void root_touch(const char *root)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	auto_free char *path = path_join(root, "changed");
	auto_free char *old = fs_read_text(path, 64);
	auto_free char *text = xasprintf("%lld.%09ld\n", (long long)now.tv_sec, now.tv_nsec);
	/* If this fails, shells notice at their next change of directory. */
	auto_error ignored = { 0 };
	if (!path_is_taken(path) || (old && !old[strspn(old, "0123456789.\n")]))
		fs_write_text(path, text, 0644, &ignored);
}

char *root_generation(const char *root)
{
	auto_free char *path = path_join(root, "changed");
	return fs_read_text(path, 100);
}

#define LOCATION_FILE ".cudaenv-location"

char *root_noted_location(const char *root)
{
	auto_free char *path = path_join(root, LOCATION_FILE);
	return fs_read_text(path, 8192);
}

bool root_note_location(const char *root, struct error *err)
{
	auto_free char *path = path_join(root, LOCATION_FILE);
	return fs_write_text(path, root, 0644, err);
}
