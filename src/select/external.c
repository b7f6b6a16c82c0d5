#include "select/external.h"

#include "base/fs.h"

#include <ctype.h>
#include <jansson.h>

enum {
	HEADER_LIMIT = 4 << 20
};

void external_system_dirs(const char *system_root, struct strlist *dirs)
{
	auto_strlist found = { 0 };
	path_glob(system_root, "usr/local/cuda*", &found);
	path_glob(system_root, "opt/cuda*", &found);
	strlist_each (path, &found) {
		auto_free char *real = path_resolve(path);
		if (path_is_dir(real) && !strchr(real, ':'))
			strlist_add_once(dirs, real);
	}
}

static struct version from_json(const char *dir)
{
	auto_free char *path = path_join(dir, "version.json");
	auto_free char *text = fs_read_text(path, 1 << 20);
	json_auto_t *top = text ? json_loads(text, 0, NULL) : NULL;
	struct version version = version_of(
	        json_string_value(json_object_get(json_object_get(top, "cuda"), "version")));
	/* The third part may be a date (12.2.20230823) or a Jetson build (12.6.11). */
	if (version.count > 3 || (version.count == 3 && version.part[2] > 9))
		return (struct version){ { version.part[0], version.part[1] }, 2 };
	return version;
}

static struct version from_text(const char *dir)
{
	auto_free char *path = path_join(dir, "version.txt");
	auto_free char *text = fs_read_text(path, 4096);
	return version_of(text ? str_after(text, "CUDA Version ") : NULL);
}

int header_number(const char *path, const char *name)
{
	auto_free char *text = fs_read_text(path, HEADER_LIMIT);
	for (const char *at = text; at && (at = strstr(at, "#define"));) {
		at += strlen("#define");
		const char *value = str_after(at + strspn(at, " \t"), name);
		if (value && isblank((unsigned char)*value))
			return (int)version_of(value + strspn(value, " \t")).part[0];
	}
	return 0;
}

static struct version from_headers(const char *dir)
{
	auto_strlist headers = { 0 };
	path_glob(dir, "include/cuda_runtime_api.h", &headers);
	if (!headers.count)
		path_glob(dir, "targets/*/include/cuda_runtime_api.h", &headers);
	unsigned number =
	        headers.count ? (unsigned)header_number(headers.items[0], "CUDART_VERSION") : 0;
	return number ? (struct version){ { number / 1000, number % 1000 / 10 }, 2 }
	              : version_of(NULL);
}

static struct version from_runtime(const char *dir)
{
	auto_strlist libraries = { 0 };
	path_glob(dir, "lib*/libcudart.so.*.*.*", &libraries);
	path_glob(dir, "targets/*/lib/libcudart.so.*.*.*", &libraries);
	if (!libraries.count)
		return version_of(NULL);
	struct version file = version_of(path_base(libraries.items[0]) + strlen("libcudart.so."));
	return file.count ? (struct version){ { file.part[0], file.part[1] }, 2 } : file;
}

struct version external_version(const char *dir)
{
	struct version (*const readers[])(const char *) = { from_json, from_text, from_headers,
		                                            from_runtime };
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		struct version version = readers[i](dir);
		if (version.count >= 2)
			return version;
	}
	return version_of(NULL);
}

char *external_name(const char *dir, struct version version)
{
	auto_free char *parent = path_parent(dir);
	auto_free char *number = version_text(version, 2);
	const char *place = path_base(parent);
	return xasprintf("%s-%s", str_has_word("local opt", place) ? place : "adopted", number);
}
