/* The source "mirrored-gcc": conda-forge's own files in a mirror, which needs no conda client. */
#include "source/gcc.h"

#include "base/fs.h"
#include "source/conda_client.h"
#include "source/conda_fetch.h"
#include "store/digest.h"
#include "store/fetch.h"
#include "store/mirror.h"

#include <inttypes.h>

enum column {
	COLUMN_NAME,
	COLUMN_VERSION,
	COLUMN_SHA256,
	COLUMN_SIZE,
	COLUMN_FILE,
	COLUMN_LICENSE,
};

static char *location_of(const struct source_query *query, const char *file)
{
	return xasprintf("gcc/%s/%s", conda_subdir(query->platform), file);
}

static char *listing_location(const struct source_query *query, int major)
{
	auto_free char *file = xasprintf("gcc-%d.tsv", major);
	return location_of(query, file);
}

static bool is_on_offer(const struct settings *settings)
{
	return settings->mirror && settings_allows(settings, SOURCE_MIRRORED_GCC);
}

static bool list_packages(struct source_query *query, int major, struct components *components,
                          struct error *err)
{
	auto_free char *listing = listing_location(query, major);
	auto_free char *text = mirror_read(query->settings, listing, err);
	auto_rows rows = { 0 };
	auto_components packages = { 0 };
	if (!text)
		return error_as(err, err->kind == ERROR_ABSENT ? ERROR_ABSENT : ERROR_UNREACHABLE);
	rows_parse(&rows, text);
	array_each (row, &rows) {
		char **field = row->items;
		if (row->count <= COLUMN_FILE || !str_is_name(field[COLUMN_NAME]) ||
		    !str_is_name(field[COLUMN_VERSION]) || !str_is_name(field[COLUMN_FILE]) ||
		    !str_is_sha256(field[COLUMN_SHA256])) {
			error_set(err, "the mirror's %s is damaged", listing);
			return error_hint(err, "run 'cudaenv mirror DIR --with gcc@%d' again",
			                  major);
		}
		auto_free char *location = location_of(query, field[COLUMN_FILE]);
		struct component package = { field[COLUMN_NAME],
			                     field[COLUMN_VERSION],
			                     field[COLUMN_SHA256],
			                     PART_GCC,
			                     SOURCE_MIRRORED_GCC,
			                     ARCHIVE_CONDA,
			                     location,
			                     (char *)row_field(row, COLUMN_LICENSE),
			                     0 };
		str_to_u64(field[COLUMN_SIZE], &package.size);
		if (query->with_basics || !gcc_package_is_basic(&package))
			components_add(&packages, &package);
	}
	bool suits = packages.count;
	array_each (locked, &lockfile_platform(query->lock, query->platform)->compiler)
		suits = suits && components_include(&packages, locked);
	if (!suits) {
		error_set(err, "the mirror has another build of gcc %d", major);
		return error_as(err, ERROR_ABSENT);
	}
	components_append(components, &packages);
	return true;
}

static bool fetch_packages(struct store *store, struct components *components, struct error *err)
{
	return fetch_packages_into_store(store, components, gcc_stored_name, err);
}

const struct source mirrored_gcc_source = {
	.id = SOURCE_MIRRORED_GCC,
	.place_name = mirror_name,
	.offers_compilers = is_on_offer,
	.compiler = list_packages,
	.fetch = fetch_packages,
	.placement = { layout_place },
};

static bool list_file(struct strbuf *listing, const struct component *package, const char *dir,
                      struct error *err)
{
	auto_free char *path = conda_archive_in(dir, package);
	auto_free char *sha256 = path ? digest_file(path, err) : NULL;
	struct stat st;
	if (!sha256 || stat(path, &st) != 0)
		return error_set(err, "the conda client left no archive of %s", package->name);
	if (package->sha256 && !str_eq(sha256, package->sha256)) {
		error_set(err, "checksum mismatch for '%s': expected SHA-256 %s, got %s", path,
		          package->sha256, sha256);
		return error_hint(err, "remove that file, and run this again");
	}
	auto_free char *size = xasprintf("%" PRIu64, (uint64_t)st.st_size);
	row_write(listing, package->name, package->version, sha256, size, path_base(path),
	          package->license);
	return true;
}

bool gcc_mirror(struct source_query *query, int major, const char *top, uint64_t *fetched,
                struct error *err)
{
	auto_components packages = { 0 };
	auto_components missing = { 0 };
	auto_free char *location = listing_location(query, major);
	auto_free char *path = path_join(top, location);
	auto_free char *dir = path_parent(path);
	query->with_basics = true;
	query->oldest_glibc = "2.28";
	if (!gcc_source.compiler(query, major, &packages, err))
		return false;
	array_each (package, &packages) {
		auto_free char *present = conda_archive_in(dir, package);
		if (!present)
			*fetched += components_add(&missing, package)->size;
	}
	if (missing.count && !conda_fetch_archives(query->settings, &missing, dir, err))
		return false;
	auto_strbuf listing = { 0 };
	strbuf_puts(&listing, "# name\tversion\tsha256\tsize\tfile\tlicence\n");
	array_each (package, &packages)
		if (!list_file(&listing, package, dir, err))
			return false;
	return fs_write_text(path, strbuf_text(&listing), 0644, err);
}
