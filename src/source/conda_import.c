#include "source/conda_import.h"

#include "base/fs.h"

struct importer {
	const struct conda_import *import;
	struct tree *tree;
	const char *dir;
	bool ours;
};

char *conda_package_dir(const char *cache, const struct component *package)
{
	auto_free char *build = str_substitute(package->version, "+", "-");
	return xasprintf("%s/%s-%s", cache, package->name, build);
}

static bool copy_licence(const char *path, const struct stat *st, void *context, struct error *err)
{
	const struct importer *importer = context;
	auto_free char *source = xasprintf("%s/info/licenses/%s", importer->dir, path);
	auto_free char *kept = path_join("licenses", path_base(path));
	return !S_ISREG(st->st_mode) || tree_has(importer->tree, kept) ||
	       tree_add_copy(importer->tree, kept, source, err);
}

static bool take_over(struct tree *tree, const char *name, const char *source, const char *sha256,
                      struct error *err)
{
	struct stat st;
	if (lstat(source, &st) != 0)
		return error_errno(err, "cannot read '%s'", source);
	bool program = st.st_mode & S_IXUSR;
	struct entry like = { program ? ENTRY_PROGRAM : ENTRY_FILE, (uint64_t)st.st_size,
		              (char *)sha256, NULL };
	if (chmod(source, program ? 0555 : 0444) != 0)
		return error_errno(err, "cannot protect '%s'", source);
	return tree_add_shared(tree, name, source, &like, err);
}

static bool add_file(const struct importer *importer, const json_t *file, struct error *err)
{
	struct tree *tree = importer->tree;
	const char *path = json_string_value(json_object_get(file, "_path"));
	const char *sha256 = json_string_value(json_object_get(file, "sha256"));
	auto_free char *name =
	        path && path_is_plain(path) ? importer->import->stored_name(path) : NULL;
	if (!name || tree_has(tree, name))
		return true;
	auto_free char *source = path_join(importer->dir, path);
	auto_free char *target = path_read_link(source);
	if (target) {
		auto_free char *destination = link_destination(name, target);
		return !destination || tree_add_link(tree, name, target, err);
	}
	if (path_is_dir(source))
		return true;
	if (importer->ours && str_is_sha256(sha256))
		return take_over(tree, name, source, sha256, err);
	if (!tree_add_copy(tree, name, source, err))
		return false;
	return !sha256 || str_eq(sha256, tree->index.items[tree->index.count - 1].value) ||
	       error_set(err, "'%s' has been changed", source);
}

static json_t *read_info(const char *dir, const char *name)
{
	auto_free char *path = xasprintf("%s/info/%s", dir, name);
	return json_load_file(path, 0, NULL);
}

bool conda_import_from(struct conda_import *import, const char *cache, bool ours, struct error *err)
{
	struct component *package = import->package;
	auto_free char *dir = conda_package_dir(cache, package);
	json_auto_t *record = read_info(dir, "repodata_record.json");
	json_auto_t *paths = read_info(dir, "paths.json");
	const char *sha256 = json_string_value(json_object_get(record, "sha256"));
	if (!str_is_sha256(sha256) || !json_is_array(json_object_get(paths, "paths")))
		return error_set(err, "the conda client left no record of it with a SHA-256");
	if (package->sha256 && !str_eq(package->sha256, sha256)) {
		error_set(err, "checksum mismatch: expected SHA-256 %s, got %s", package->sha256,
		          sha256);
		return error_hint(
		        err,
		        "nothing was installed; your conda mirror has another file under this name");
	}

	auto_tree tree = { 0 };
	struct importer importer = { import, &tree, dir, ours };
	if (!store_start(&tree, import->stage, err))
		return false;
	size_t index;
	json_t *file;
	json_array_foreach (json_object_get(paths, "paths"), index, file)
		if (!add_file(&importer, file, err))
			return false;
	auto_free char *licences = path_join(dir, "info/licenses");
	if (path_is_dir(licences) && !fs_walk(licences, copy_licence, &importer, err))
		return false;
	import->done = store_seal(&tree, err);
	if (import->done)
		str_replace(&package->sha256, xstrdup(sha256));
	return import->done;
}
