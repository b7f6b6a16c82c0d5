#include "activate/shims.h"

#include "activate/preload.h"
#include "base/environ.h"
#include "base/fs.h"
#include "base/report.h"
#include "machine/homes.h"

char *shims_bypass(const struct strlist *env, const char *tool, const struct strlist *passed,
                   struct error *err)
{
	auto_strlist dirs = { 0 };
	strlist_words(&dirs, env_get(env, "PATH"), ":");
	strlist_each (dir, &dirs) {
		auto_free char *program = path_join(dir, tool);
		if (path_is_program(program) && !program_is_shim(program) &&
		    !(passed && strlist_has(passed, program)))
			return str_steal(&program);
	}
	error_set(err, "no toolkit is chosen here, and the system has no '%s' on PATH", tool);
	error_hint(err, "choose one with 'cudaenv global VERSION'; 'cudaenv versions' lists them");
	return NULL;
}

static void list_programs(struct strlist *names, const struct settings *settings)
{
	auto_toolkits toolkits = { 0 };
	auto_strlist paths = { 0 };
	toolkits_list(&toolkits, settings);
	array_each (toolkit, &toolkits)
		path_glob(toolkit->path, "bin/*", &paths);
	strlist_each (path, &paths)
		if (path_is_program(path) && !str_ends(path, ".real"))
			strlist_add_once(names, path_base(path));
}

static bool same_content(const char *a, const char *b)
{
	auto_strbuf first = { 0 };
	auto_strbuf second = { 0 };
	return fs_try_read(a, 64 << 20, &first) && fs_try_read(b, 64 << 20, &second) &&
	       first.length == second.length &&
	       memcmp(strbuf_text(&first), strbuf_text(&second), first.length) == 0;
}

/* Any release's: each has the name of this variable in it. */
static bool is_our_shim(const char *path)
{
	const char *mark =
	        str_ends(path, PRELOAD_LIBRARY) ? REDIRECT_VARIABLE : SHIM_PASSED_VARIABLE;
	auto_strbuf content = { 0 };
	struct stat st;
	return lstat(path, &st) == 0 && S_ISREG(st.st_mode) &&
	       fs_try_read(path, 64 << 20, &content) &&
	       str_after(strbuf_text(&content), "\177ELF") &&
	       memmem(content.data, content.length, mark, strlen(mark));
}

static bool place(const char *source, const char *path, bool link, struct error *err)
{
	if (path_is_taken(path) && !is_our_shim(path)) {
		report(REPORT_WARNING,
		       "'%s' stays, since cudaenv did not make it; remove it to get a shim", path);
		return true;
	}
	auto_free char *temporary = fs_temporary_name(path);
	bool made = (link ? fs_share : fs_copy)(source, AT_FDCWD, temporary, 0755);
	auto_close int fd = made ? open(temporary, O_RDONLY | O_CLOEXEC) : -1;
	bool done = fd >= 0 && fsync(fd) == 0 ? fs_rename(temporary, path, err)
	                                      : error_errno(err, "cannot create '%s'", path);
	unlink(temporary);
	return done;
}

/* Copies, not links to the installed program: a shim learns its root and its tool from its own
 * path, and goes on working when cudaenv is upgraded or moved. */
bool shims_refresh(const struct settings *settings, struct error *err)
{
	auto_strlist wanted = { 0 };
	list_programs(&wanted, settings);

	auto_free char *dir = path_join(settings->root, "shims");
	auto_free char *master = path_join(dir, ".shim");
	auto_free char *installed = path_helper("cudaenv-shim");
	if (!fs_mkdirs(dir, err) ||
	    (!same_content(installed, master) && !place(installed, master, false, err)))
		return false;
	auto_free char *library = path_helper(PRELOAD_LIBRARY);
	auto_free char *copy = path_join(dir, "." PRELOAD_LIBRARY);
	if (!same_content(library, copy) && !place(library, copy, false, err))
		return false;
	strlist_each (name, &wanted) {
		auto_free char *path = path_join(dir, name);
		if (!path_same(master, path) && !same_content(master, path) &&
		    !place(master, path, true, err))
			return false;
	}
	return true;
}

bool shims_prune(const struct settings *settings, struct error *err)
{
	auto_strlist wanted = { 0 };
	auto_strlist present = { 0 };
	/* That one stays, to stop a build whose toolkit has gone from using the system's. */
	strlist_add(&wanted, "nvcc");
	list_programs(&wanted, settings);
	path_glob(settings->root, "shims/*", &present);
	strlist_each (path, &present)
		if (!strlist_has(&wanted, path_base(path)) && is_our_shim(path) &&
		    !fs_remove(path, err))
			return false;
	return true;
}
