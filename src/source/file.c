#include "source/file.h"

#include "base/path.h"
#include "store/digest.h"
#include "store/fetch.h"

#include <ctype.h>
#include <sys/stat.h>

bool file_describe(struct component *component, const char *path, struct error *err)
{
	struct stat st;
	if (stat(path, &st) != 0 || !S_ISREG(st.st_mode)) {
		error_set(err, "'%s' is not a file", path);
		return error_hint(err, "check the path");
	}
	component->size = (uint64_t)st.st_size;
	component->sha256 = digest_file(path, err);
	component->location = component->sha256 ? path_resolve(path) : NULL;
	return component->sha256 != NULL;
}

/* Old cuDNN archives, such as cudnn-11.3-linux-x64-v8.2.1.32.tgz, put theirs last, after a v. */
struct version archive_version(const char *name)
{
	const char *marked = strstr(name, "-v");
	if (marked && isdigit((unsigned char)marked[2]))
		return version_of(marked + 2);
	for (const char *at = name; (at = strpbrk(at, "-_"));)
		if (version_of(++at).count >= 3)
			return version_of(at);
	return version_of(NULL);
}

struct version archive_cuda(const char *name)
{
	struct version cuda = version_of(strstr(name, "-v") ? str_after(name, "cudnn-") : NULL);
	for (const char *at = name; (at = strstr(at, "cuda"));) {
		at += strlen("cuda");
		struct version found = version_of(at + (*at == '-'));
		if (found.count > cuda.count)
			cuda = found;
	}
	return cuda;
}

bool library_file_request(struct request *request, const char *path, struct error *err)
{
	auto_free char *name = str_lower(xstrdup(path_base(path)));
	const struct library *library = library_of_archive(name);
	auto_free char *version = version_text(archive_version(name), 3);
	if (!library || !*version) {
		error_set(err, "the name of '%s' does not tell which library and version it is",
		          path);
		error_hint(
		        err,
		        "keep the name that NVIDIA gave it, such as cudnn-linux-x86_64-8.9.7.29_cuda12-archive.tar.xz");
		return error_as(err, ERROR_USAGE);
	}
	struct wanted_library *wanted = request_add_library(request, library->name, version, err);
	if (wanted)
		str_replace(&wanted->file, xstrdup(path));
	return wanted != NULL;
}

static bool file_library(struct source_query *query, const struct wanted_library *wanted,
                         struct version toolkit, struct components *components, struct error *err)
{
	(void)query;
	if (!wanted->file) {
		error_set(err, "%s is in no source that cudaenv can fetch from",
		          library_named(wanted->name)->title);
		error_hint(
		        err,
		        "download its archive from NVIDIA, and run 'cudaenv install --with ./ARCHIVE'");
		return error_as(err, ERROR_ABSENT);
	}
	const char *name = path_base(wanted->file);
	struct version built_for = archive_cuda(name);
	if (built_for.count && built_for.part[0] != toolkit.part[0]) {
		error_set(err, "'%s' is built for CUDA %u, not %u", name, built_for.part[0],
		          toolkit.part[0]);
		return error_hint(err, "download the archive for CUDA %u", toolkit.part[0]);
	}
	struct component component = { .name = (char *)wanted->name,
		                       .version = (char *)wanted->version.text,
		                       .part = (char *)wanted->name,
		                       .source = SOURCE_FILE };
	if (!file_describe(&component, wanted->file, err))
		return false;
	components_add(components, &component);
	free(component.sha256);
	free(component.location);
	return true;
}

const struct source file_source = {
	.id = SOURCE_FILE,
	.library = file_library,
	.fetch = fetch_into_store,
	.placement = { layout_place },
};
