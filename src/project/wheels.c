#include "project/wheels.h"

#include "base/fs.h"
#include "base/path.h"
#include "machine/homes.h"
#include "select/root.h"

#define LINKS_FILE "links"

/* Up to CUDA 12 a wheel has a directory of its own, and says -cu12 in its name. From 13 they share
 * one. */
static void wheel_dirs(const struct python *python, unsigned major, struct strlist *dirs)
{
	auto_free char *shared = xasprintf("nvidia/cu%u", major);
	auto_free char *pattern = xasprintf("nvidia_*_cu%u-*.dist-info", major);
	auto_strlist wheels = { 0 };
	auto_strlist namespaces = { 0 };
	python_glob(python, shared, dirs);
	/* Most environments have none of these wheels, and listing an environment takes long. */
	python_glob(python, "nvidia", &namespaces);
	if (namespaces.count)
		python_glob(python, pattern, &wheels);
	strlist_each (wheel, &wheels) {
		const char *name = path_base(wheel) + strlen("nvidia_");
		auto_free char *tag = xasprintf("_cu%u-", major);
		auto_free char *site = path_parent(wheel);
		auto_free char *dir =
		        xasprintf("%s/nvidia/%.*s", site, (int)(strstr(name, tag) - name), name);
		/* The runtime and the compiler's headers must be the toolkit's own. */
		if (!str_matches("cuda_runtime_* cuda_nvcc_* cuda_cccl_*", name) &&
		    path_is_dir(dir))
			strlist_add_once(dirs, dir);
	}
}

static bool has_conda_runtime(const struct python *python, unsigned major)
{
	auto_free char *runtime =
	        xasprintf("lib/libcudart.so.%u%s", major, major == 11 ? ".0" : "");
	return python->prefix && path_has(python->prefix, "conda-meta") &&
	       path_has(python->prefix, runtime);
}

/* Adds the directories whose include/ holds only NVIDIA's headers. */
static void header_dirs(const struct python *python, unsigned major, struct strlist *dirs)
{
	wheel_dirs(python, major, dirs);
	if (has_conda_runtime(python, major))
		path_glob(python->prefix, "targets/*-linux", dirs);
}

static void list_libraries(const struct python *python, unsigned major, struct strlist *libraries)
{
	auto_strlist dirs = { 0 };
	auto_strlist condas = { 0 };
	wheel_dirs(python, major, &dirs);
	strlist_each (dir, &dirs)
		path_glob(dir, "lib/lib*.so.*", libraries);
	if (has_conda_runtime(python, major))
		path_glob(python->prefix, "lib/lib[cn]*.so.*", &condas);
	strlist_each (library, &condas)
		if (cuda_library(path_base(library)) &&
		    !str_eq(cuda_library(path_base(library))->part, "driver"))
			strlist_add(libraries, library);
}

bool wheels_have_headers(const struct python *python, unsigned major, const char *part)
{
	auto_strlist dirs = { 0 };
	auto_strlist markers = { 0 };
	const struct part *row = part_named(part);
	header_dirs(python, major, &dirs);
	if (row)
		strlist_words(&markers, row->marker, " ");
	else
		strlist_addf(&markers, "include/%s.h", part);
	strlist_each (dir, &dirs)
		strlist_each (marker, &markers)
			if (path_has(dir, marker))
				return true;
	return false;
}

bool wheels_have_library(const struct python *python, unsigned major, const char *part)
{
	auto_strlist libraries = { 0 };
	list_libraries(python, major, &libraries);
	strlist_each (library, &libraries)
		if (cuda_library(path_base(library)) &&
		    str_eq(cuda_library(path_base(library))->part, part))
			return true;
	return false;
}

char *headers_path(const char *root, struct version release)
{
	return xasprintf("%s/" HEADERS_DIR "/%u.%u", root, release.part[0], release.part[1]);
}

bool headers_are_abandoned(const char *path)
{
	auto_toolkits toolkits = { 0 };
	auto_free char *dir = path_parent(path);
	auto_free char *root = path_parent(dir);
	struct version release;
	if (!version_parse(path_base(path), &release) || !path_has(path, "include"))
		return false;
	toolkits_of_root(&toolkits, root);
	array_each (toolkit, &toolkits)
		if (version_begins(toolkit->version, release))
			return false;
	return true;
}

char *wheels_view_path(const char *root, const char *project_file, const struct toolkit *toolkit)
{
	auto_free char *key = xasprintf("%s\n%s", project_file, toolkit->name);
	auto_free char *name = str_fingerprint(key);
	return xasprintf("%s/" WHEELS_DIR "/%s", root, name);
}

static void add_link(struct strbuf *links, struct strlist *seen, const char *name,
                     const char *target)
{
	if (!strlist_has(seen, name))
		row_write(links, name, target);
	strlist_add(seen, name);
}

/* A wheel has libcublas.so.12, and the linker looks for libcublas.so. With a root, the headers
 * that were fetched alone are linked too. */
static void list_links(struct strbuf *links, const char *root, const struct toolkit *toolkit,
                       const struct python *python)
{
	auto_strlist dirs = { 0 };
	auto_strlist headers = { 0 };
	auto_strlist libraries = { 0 };
	auto_strlist seen = { 0 };
	header_dirs(python, toolkit->version.part[0], &dirs);
	if (root)
		strlist_take(&dirs, headers_path(root, toolkit->version));
	strlist_each (dir, &dirs)
		path_glob(dir, "include/*", &headers);
	list_libraries(python, toolkit->version.part[0], &libraries);
	strlist_each (header, &headers) {
		auto_free char *name = path_join("include", path_base(header));
		if (!str_after(path_base(header), "__") && !path_has(toolkit->path, name))
			add_link(links, &seen, name, header);
	}
	strlist_each (library, &libraries) {
		const char *base = path_base(library);
		auto_free char *name =
		        xasprintf("lib/%.*s.so", (int)(strstr(base, ".so.") - base), base);
		auto_free char *own = xasprintf("lib64/%s", path_base(name));
		if (!path_has(toolkit->path, own))
			add_link(links, &seen, name, library);
	}
}

bool wheels_add_to(const struct toolkit *toolkit, const struct python *python)
{
	auto_strbuf links = { 0 };
	list_links(&links, NULL, toolkit, python);
	return links.length > 0;
}

static bool make_view(const char *view, const char *text, struct error *err)
{
	auto_rows links = { 0 };
	auto_free char *list = path_join(view, LINKS_FILE);
	rows_parse(&links, text);
	for (size_t i = 1; i < links.count; i++) {
		auto_free char *path = path_join(view, links.items[i].items[0]);
		auto_free char *dir = path_parent(path);
		if (!fs_mkdirs(dir, err) || !fs_symlink(row_field(&links.items[i], 1), path, err))
			return false;
	}
	return fs_write_text(list, text, 0644, err);
}

bool wheels_view_update(const char *root, const char *project_file, const struct toolkit *toolkit,
                        const struct python *python, struct error *err)
{
	auto_free char *view = wheels_view_path(root, project_file, toolkit);
	auto_free char *list = path_join(view, LINKS_FILE);
	auto_free char *old = fs_read_text(list, 1 << 20);
	auto_strbuf links = { 0 };
	row_write(&links, "project", project_file);
	size_t empty = links.length;
	list_links(&links, root, toolkit, python);
	bool wanted = links.length > empty;
	if (wanted ? str_eq(old, links.data) : !old)
		return true;
	if (!root_create(root, err) || (old && !fs_remove(view, err)) ||
	    (wanted && !make_view(view, links.data, err)))
		return false;
	root_touch(root);
	return true;
}

bool wheels_view_is_abandoned(const char *view)
{
	auto_rows links = { 0 };
	auto_free char *list = path_join(view, LINKS_FILE);
	if (!rows_try_read(&links, list) || links.count < 2)
		return false;
	return !path_exists(row_field(&links.items[0], 1)) ||
	       !path_exists(row_field(&links.items[1], 1));
}
