/* The source of NVIDIA's archives of NCCL, which have no manifest and no published digest. The
 * digest of the first download is recorded in the root, and enforced from then on. */
#include "source/source.h"

#include "base/fs.h"
#include "base/report.h"
#include "source/file.h"
#include "store/fetch.h"
#include "store/mirror.h"

#define NCCL_DIR "redist/nccl"
#define DIGESTS_FILE "digests"

static char *known_digest(const struct source_query *query, const char *location,
                          const char *version)
{
	auto_free char *path = path_join(query->settings->root, DIGESTS_FILE);
	auto_rows recorded = { 0 };
	rows_try_read(&recorded, path);
	const struct component *locked = components_find(
	        &lockfile_platform(query->lock, query->platform)->libraries, "nccl");
	if (!rows_get(&recorded, location) && locked && str_eq(locked->version, version))
		return xstrdup(locked->sha256);
	return xstrdup(rows_get(&recorded, location));
}

struct choice {
	char *location;
	struct version version, cuda;
};

static bool is_archive_for(const char *name, const char *platform)
{
	const char *processor = str_eq(platform, "linux-x86_64") ? "*x86_64*" : "*aarch64* *sbsa*";
	if (str_eq(platform, "linux-ppc64le"))
		processor = "*ppc64le*";
	return str_is_name(name) && str_matches(processor, name) &&
	       str_matches("nccl*.txz nccl*.tgz nccl*.tar.[gx]z nccl*.tar.zst", name);
}

/* Names have been nccl_2.25.1-1+cuda12.8_x86_64.txz and
 * nccl-nccl-stable-cuda-13-linux-x86_64-2.31.2-cuda13.3.tar.gz, so they are read and not foretold.
 * The build for the toolkit's own minor version is best, then the newest. */
static void consider(struct choice *best, const char *dir, const char *name,
                     const struct spec *spec, struct version toolkit)
{
	struct version version = archive_version(name);
	struct version cuda = archive_cuda(name);
	if (!spec_matches(spec, version) || !version.count || cuda.part[0] != toolkit.part[0])
		return;
	int order = version_compare(version, best->version);
	if (!order && best->cuda.part[1] != toolkit.part[1])
		order = cuda.part[1] == toolkit.part[1] ? 1 : version_compare(cuda, best->cuda);
	if (order <= 0)
		return;
	free(best->location);
	*best = (struct choice){ path_join(dir, name), version, cuda };
}

static struct version minor_of(struct version version)
{
	return (struct version){ { version.part[0], version.part[1] }, 2 };
}

/* A directory may hold any version of its minor one: 2.32.3 lies in v2.32.2, and 2.8.4 in v2.8. */
static bool may_hold_match(struct version dir, const struct spec *spec)
{
	for (int i = 0; i < spec->count; i++)
		if (version_begins(spec->clause[i].version, minor_of(dir)))
			return true;
	return spec_matches(spec, dir);
}

static bool choose(struct source_query *query, const struct spec *spec, struct version toolkit,
                   struct choice *best, struct strlist *offered, struct error *err)
{
	auto_strlist names = { 0 };
	if (!mirror_list(query->settings, NCCL_DIR, &names, err))
		return err->kind == ERROR_ABSENT;
	strlist_each (name, &names)
		if (*name == 'v' && str_only(name + 1, "0123456789.") &&
		    version_of(name + 1).count >= 2)
			strlist_add_once(offered, name + 1);
	version_sort(offered);

	for (size_t i = offered->count; i-- > 0;) {
		struct version version = version_of(offered->items[i]);
		if (best->location && !version_begins(best->version, minor_of(version)))
			break;
		if (!may_hold_match(version, spec))
			continue;
		auto_free char *dir = xasprintf(NCCL_DIR "/v%s", offered->items[i]);
		auto_strlist files = { 0 };
		if (!mirror_list(query->settings, dir, &files, err) && err->kind != ERROR_ABSENT)
			return false;
		strlist_each (file, &files)
			if (is_archive_for(file, query->platform))
				consider(best, dir, file, spec, toolkit);
	}
	return true;
}

static bool nccl_library(struct source_query *query, const struct wanted_library *wanted,
                         struct version toolkit, struct components *components, struct error *err)
{
	struct choice best = { 0 };
	auto_strlist offered = { 0 };
	bool listed = choose(query, &wanted->version, toolkit, &best, &offered, err);
	auto_free char *location = best.location;
	if (!listed)
		return false;
	error_release(err);
	if (!location) {
		auto_free char *mirror = mirror_name(query->settings);
		auto_free char *what = xasprintf("CUDA %u build of NCCL", toolkit.part[0]);
		source_lacks(mirror, what, &wanted->version, &offered, err);
		return offered.count
		               ? false
		               : error_hint(err, "conda has it: set CUDAENV_SOURCES=nvidia,conda");
	}
	auto_free char *version = version_text(best.version, 3);
	auto_free char *sha256 = known_digest(query, location, version);
	components_add(components, &(struct component){ .name = "nccl",
	                                                .version = version,
	                                                .sha256 = sha256,
	                                                .part = "nccl",
	                                                .source = SOURCE_NCCL,
	                                                .location = location,
	                                                .license = "NCCL" });
	return true;
}

static bool remember_digest(const struct settings *settings, const struct component *component,
                            struct error *err)
{
	auto_free char *path = path_join(settings->root, DIGESTS_FILE);
	auto_strbuf text = { 0 };
	auto_rows recorded = { 0 };
	if (path_is_taken(path) && !fs_read(path, 16 << 20, &text, err))
		return false;
	rows_parse(&recorded, strbuf_text(&text));
	if (rows_get(&recorded, component->location))
		return true;
	row_write(&text, component->location, component->sha256);
	if (!fs_write_text(path, strbuf_text(&text), 0644, err))
		return false;
	report(REPORT_NOTE,
	       "NVIDIA publishes no digest for NCCL %s; this download's is now recorded in %s, and will be enforced",
	       component->version, path);
	return true;
}

static bool is_nccl(const char *library)
{
	return str_eq(library, "nccl");
}

const struct source nccl_source = {
	.id = SOURCE_NCCL,
	.claims_library = is_nccl,
	.library = nccl_library,
	.fetch = fetch_into_store,
	.after_fetch = remember_digest,
	.placement = { layout_place },
};
