#include "select/root.h"

#include "base/fs.h"

#include <sys/utsname.h>
#include <time.h>

#define ROOT_FORMAT "1"

bool root_check(const char *root, struct error *err)
{
	auto_free char *path = path_join(root, "format");
	auto_free char *format = fs_read_text(path, 64);
	if (!format || str_eq(str_trim(format), ROOT_FORMAT))
		return true;
	error_set(err,
	          "the root '%s' has format '%s', and this cudaenv knows only format " ROOT_FORMAT,
	          root, str_trim(format));
	return error_hint(err, "upgrade cudaenv, or set CUDAENV_ROOT to another directory");
}

bool root_create(const char *root, struct error *err)
{
	auto_free char *path = path_join(root, "format");
	return root_check(root, err) && fs_write_text(path, ROOT_FORMAT "\n", 0644, err);
}

char *root_host_dir(const char *root, const char *toolkit)
{
	struct utsname host;
	uname(&host);
	return xasprintf("%s/hosts/%s/%s", root,
	                 str_is_name(host.nodename) ? host.nodename : "unnamed", toolkit);
}

void root_touch(const char *root)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	auto_free char *path = path_join(root, "changed");
	auto_free char *text = xasprintf("%lld.%09ld\n", (long long)now.tv_sec, now.tv_nsec);
	/* If this fails, shells notice at their next change of directory. */
	auto_error ignored = { 0 };
	fs_write_text(path, text, 0644, &ignored);
}
