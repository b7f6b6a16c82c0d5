#include "machine/homes.h"

#include "base/environ.h"
#include "base/fs.h"
#include "select/external.h"

DEFINE_TABLE(sonames, struct soname, COLUMN(patterns), COLUMN(part), COLUMN(numbered),
             COLUMN(releases))

char *program_on_path(const struct strlist *env, const char *name)
{
	auto_strlist dirs = { 0 };
	strlist_words(&dirs, env_get(env, "PATH"), ":");
	strlist_each (dir, &dirs) {
		auto_free char *program = path_join(dir, name);
		auto_free char *real = path_is_program(program) ? path_resolve(program) : NULL;
		if (real && !str_ends(real, "ccache"))
			return str_steal(&program);
	}
	return NULL;
}

bool program_is_shim(const char *program)
{
	auto_free char *real = path_resolve(program);
	auto_free char *dir = path_parent(real);
	return path_has(dir, ".shim");
}

char *home_of_program(const char *program)
{
	/* nvcc goes by the directory that it is started from, and a tree may be made of links. */
	auto_free char *dir = path_parent(program);
	auto_free char *bin = path_resolve(dir);
	if (!path_has(bin, "nvcc.profile")) {
		auto_free char *real = path_resolve(program);
		str_replace(&bin, path_parent(real));
	}
	return path_parent(bin);
}

char *home_of_library_dir(const char *dir)
{
	auto_free char *home = path_resolve(dir);
	int depth = str_matches("*/targets/*/lib", home) ? 3 : 1;
	while (depth-- > 0)
		str_replace(&home, path_parent(home));
	bool shared = path_has(home, "bin/sh") || strstr(home, "-packages/");
	return !shared && home_has_runtime(home) ? str_steal(&home) : NULL;
}

bool home_has_compiler(const char *home)
{
	return path_has(home, "bin/nvcc");
}

bool home_has_runtime(const char *home)
{
	static const char *const places[] = { "lib64/libcudart.so*", "lib/libcudart.so*",
		                              "targets/*/lib/libcudart.so*",
		                              "lib/*-linux-gnu/libcudart.so*" };
	auto_strlist found = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(places) && !found.count; i++)
		path_glob(home, places[i], &found);
	return found.count > 0;
}

char *home_minor(const char *home)
{
	return version_text(external_version(home), 2);
}

const struct soname *cuda_library(const char *soname)
{
	if (!str_after(soname, "libcu") && !str_after(soname, "libn"))
		return NULL;
	array_each (row, sonames_table())
		if (str_matches(row->patterns, soname))
			return row;
	return NULL;
}

struct first_page {
	off_t size;
	char bytes[4096];
};

static bool read_first_page(struct first_page *first_page, const char *path)
{
	struct stat st;
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0 || fstat(fd, &st) != 0)
		return false;
	first_page->size = st.st_size;
	return read(fd, first_page->bytes, sizeof(first_page->bytes)) >= 0;
}

/* The first page has the layout of every segment and, as a rule, the build's identifier. */
bool same_build(const char *a, const char *b)
{
	struct first_page first = { 0 };
	struct first_page second = { 0 };
	return read_first_page(&first, a) && read_first_page(&second, b) &&
	       first.size == second.size &&
	       memcmp(first.bytes, second.bytes, sizeof(first.bytes)) == 0;
}

char *on_library_path(const struct strlist *env, const char *soname)
{
	auto_strlist dirs = { 0 };
	strlist_split(&dirs, env_get(env, "LD_LIBRARY_PATH"), ':');
	strlist_each (dir, &dirs)
		if (path_has(str_or(dir, "."), soname))
			return path_join(str_or(dir, "."), soname);
	return NULL;
}

bool library_is_stub(const char *path)
{
	auto_free char *real = path_resolve(path);
	auto_free char *dir = path_parent(real);
	return str_eq(path_base(dir), "stubs");
}
