#include "activate/envfile.h"

#include "base/fs.h"
#include "select/hosts.h"
#include "select/root.h"

char *envfile_path(const char *root, const char *toolkit)
{
	return xasprintf("%s/env/%s.sh", root, toolkit);
}

static bool is_ours(const char *path)
{
	auto_free char *text = fs_read_text(path, 1 << 20);
	return text && strstr(text, "# Written by cudaenv.");
}

bool envfile_remove(const char *root, const char *toolkit, struct error *err)
{
	auto_free char *path = envfile_path(root, toolkit);
	return !is_ours(path) || fs_remove(path, err);
}

static void define(struct strbuf *out, const char *name, const char *value)
{
	auto_free char *quoted = str_shell_quote(str_or(value, ""));
	strbuf_printf(out, "_cudaenv_%s=%s\n", name, quoted);
}

bool envfile_is_for_another_root(const char *root, const char *toolkit)
{
	auto_free char *path = envfile_path(root, toolkit);
	auto_free char *text = fs_read_text(path, 1 << 20);
	auto_strbuf line = { 0 };
	define(&line, "root", root);
	return is_ours(path) && !strstr(text, strbuf_text(&line));
}

/* Taken from a real activation, so that the file and the hook cannot disagree. */
static char *compiler_lines(const struct settings *settings, const struct toolkit *toolkit,
                            const struct pairing *pairing)
{
	auto_strlist empty = { 0 };
	auto_activated active = { 0 };
	activate(&active, &(struct activation){ settings, toolkit, .pairing = pairing }, &empty);
	struct strbuf out = { 0 };
	define(&out, "cxx", pairing && !pairing->is_default ? pairing->compiler.cxx : NULL);
	define(&out, "ccbin", env_get(&active.env, "NVCC_CCBIN"));
	define(&out, "host_path", env_get(&active.env, HOST_PATH_VARIABLE));
	define(&out, "cache", env_get(&active.env, "CCACHE_NAMESPACE"));
	define(&out, "flags", env_get(&active.env, "NVCC_PREPEND_FLAGS"));
	return strbuf_detach(&out);
}

bool envfile_write(const struct settings *settings, const struct toolkit *toolkit,
                   const struct pairing *pairing, struct error *err)
{
	auto_free char *compiler = compiler_lines(settings, toolkit, pairing);
	auto_strbuf values = { 0 };
	define(&values, "name", toolkit->name);
	define(&values, "home", toolkit->path);
	define(&values, "root", settings->root);
	auto_activated active = { 0 };
	activate(&active, &(struct activation){ settings, toolkit, .pairing = NULL },
	         &(struct strlist){ 0 });
	define(&values, "cmake", env_get(&active.env, "CMAKE_PREFIX_PATH"));
	define(&values, "cccl", env_get(&active.env, "CPLUS_INCLUDE_PATH"));
	strbuf_puts(&values, compiler);
	auto_free char *text = str_substitute(asset_text("hooks/environment.sh"), "# VALUES\n",
	                                      strbuf_text(&values));

	auto_free char *path = envfile_path(settings->root, toolkit->name);
	auto_free char *host = host_dir(settings->root, toolkit->name);
	auto_free char *own = path_join(host, "compiler.sh");
	if (path_is_taken(path) && !is_ours(path))
		return root_refuse(path, err);
	return fs_write_text(path, text, 0644, err) &&
	       (!pairing || fs_write_text(own, compiler, 0644, err));
}
