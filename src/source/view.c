/* Which files of each kind of installation make up its view: adopted_view() of adopted.h. */
#include "source/adopted.h"

#include "base/fs.h"

#include <jansson.h>

static void add_link(struct recipe *recipe, const char *path, const char *source)
{
	*array_push(recipe) = (struct view_link){ xstrdup(path), xstrdup(source) };
}

/* Each file by itself, so that one can be mended and others added beside it. */
static void add_files(struct recipe *recipe, const char *path, const char *source, int depth)
{
	auto_strlist names = { 0 };
	if (!path_is_dir(source)) {
		if (path_exists(source))
			add_link(recipe, path, source);
		return;
	}
	if (depth < 16) /* Links are followed, and may form a loop. */
		path_list(source, &names);
	strlist_each (name, &names) {
		auto_free char *inner = path_join(path, name);
		auto_free char *child = path_join(source, name);
		add_files(recipe, inner, child, depth + 1);
	}
}

/* Adds what matches any of the blank-separated patterns below `dir`, into the directory `into`. */
static void add_matches(struct recipe *recipe, const char *into, const char *dir,
                        const char *patterns)
{
	auto_strlist list = { 0 };
	auto_strlist found = { 0 };
	strlist_words(&list, patterns, " ");
	strlist_each (pattern, &list)
		path_glob(dir, pattern, &found);
	strlist_each (source, &found) {
		auto_free char *path = path_join(into, path_base(source));
		add_files(recipe, path, source, 0);
	}
}

static void add_directory(struct recipe *recipe, const char *dir)
{
	add_matches(recipe, "bin", dir, "bin/*");
	add_matches(recipe, "include", dir,
	            path_has(dir, "include") ? "include/*" : "targets/*/include/*");
	add_matches(recipe, "lib", dir,
	            path_has(dir, "lib64") ? "lib64/*" : "targets/*/lib/* lib/*");
	add_matches(recipe, "lib/pkgconfig", dir, "pkgconfig/*");
	auto_strlist others = { 0 };
	path_glob(dir, "*", &others);
	strlist_each (other, &others)
		if (path_is_dir(other) &&
		    !str_has_word("bin include lib lib64 targets pkgconfig licenses share compat",
		                  path_base(other)))
			add_link(recipe, path_base(other), other);
}

static void add_debian(struct recipe *recipe, const char *own)
{
	static const char headers[] =
	        "builtin_types.h channel_descriptor.h common_functions.h cooperative_groups* crt cuComplex.h "
	        "cub cublas* cuda* cufft* cufile* cupti* curand* cusolver* cusparse* device_*.h* driver_*.h "
	        "fatbinary_section.h host_*.h library_types.h math_constants.h math_functions.h mma.h npp* nv "
	        "nvJitLink.h nvPTXCompiler.h nvToolsExt* nvblas.h nvfunctional nvjpeg.h nvml.h nvrtc.h nvtx3 sm_* "
	        "surface_* texture_* thrust vector_functions.h* vector_types.h";
	static const char libraries[] =
	        "libcublas* libcudadevrt.a libcudart* libcufft* libcufile* libculibos.a "
	        "libcupti* libcurand* libcusolver* libcusparse* libnpp* libnvJitLink* "
	        "libnvToolsExt* libnvblas* libnvjpeg* libnvptxcompiler* libnvrtc* stubs";
	auto_free char *lib = path_parent(own);
	auto_free char *usr = path_parent(lib);
	auto_free char *bin = path_join(usr, "bin");
	auto_free char *include = path_join(usr, "include");
	auto_strlist multiarch = { 0 };
	path_glob(lib, "*-linux-gnu", &multiarch);

	/* /usr/bin/nvcc is a script, so the real one comes first. Debian's gcc wrappers stay out.
	 */
	add_matches(recipe, "bin", own, "bin/nvcc bin/crt");
	add_link(recipe, "bin/nvcc.profile", "/dev/null");
	add_matches(recipe, "bin", bin, "__nvcc_device_query");
	array_each (part, parts_table())
		add_matches(recipe, "bin", bin, part->programs);
	add_matches(recipe, "nvvm/bin", own, "bin/cicc");
	add_matches(recipe, "nvvm", own, "libdevice");
	add_matches(recipe, "include", include, headers);
	strlist_each (dir, &multiarch) {
		add_matches(recipe, "lib", dir, libraries);
		add_matches(recipe, "nvvm/lib64", dir, "libnvvm.so*");
	}
}

/* The environment's other packages stay out, or its Python and libstdc++ would come along. */
static void add_conda(struct recipe *recipe, const char *prefix)
{
	auto_strlist records = { 0 };
	path_glob(prefix, "conda-meta/*.json", &records);
	strlist_each (path, &records) {
		json_auto_t *record = str_matches("cu* lib* nccl* nsight*", path_base(path))
		                              ? json_load_file(path, 0, NULL)
		                              : NULL;
		const char *name = json_string_value(json_object_get(record, "name"));
		if (!name || !part_of_package(name))
			continue;
		size_t index;
		json_t *file;
		json_array_foreach (json_object_get(record, "files"), index, file) {
			const char *inside = str_or(json_string_value(file), "");
			auto_free char *source = path_join(prefix, inside);
			if (path_is_plain(inside) && strchr(inside, '/') &&
			    !path_within(inside, "etc") && path_exists(source) &&
			    !path_is_dir(source))
				add_link(recipe, inside, source);
		}
	}
}

/* Wheels have libcudart.so.13, but not the libcudart.so that the linker looks for. */
static void add_linker_names(struct recipe *recipe)
{
	for (size_t i = 0, count = recipe->count; i < count; i++) {
		const char *suffix = strstr(recipe->items[i].path, ".so.");
		if (!suffix || !path_within(recipe->items[i].path, "lib"))
			continue;
		auto_free char *name = xstrndup(recipe->items[i].path,
		                                (size_t)(suffix - recipe->items[i].path) + 3);
		auto_free char *source = xstrdup(recipe->items[i].source);
		add_link(recipe, name, source);
	}
}

bool adopted_view(struct recipe *recipe, struct error *err)
{
	auto_installation found = { 0 };
	if (!installation_examine(&found, recipe->record.origin, err))
		return false;
	recipe->plain_profile = found.kind == INSTALLATION_DEBIAN ||
	                        found.kind == INSTALLATION_CONDA ||
	                        found.kind == INSTALLATION_WHEELS;
	if (found.kind == INSTALLATION_DEBIAN)
		add_debian(recipe, found.dir);
	else if (found.kind == INSTALLATION_CONDA)
		add_conda(recipe, found.dir);
	else
		add_directory(recipe, found.dir);

	if (found.kind == INSTALLATION_WHEELS)
		add_linker_names(recipe);
	if (found.kind == INSTALLATION_HPC) {
		auto_free char *math =
		        xasprintf("%s/../../math_libs/%s", found.dir, path_base(found.dir));
		auto_free char *resolved = path_resolve(math);
		add_directory(recipe, resolved);
	}
	return true;
}
