#include "source/conda_fetch.h"

#include "base/fs.h"
#include "source/conda_client.h"

struct licence_copy {
	struct tree *tree;
	const char *dir;
};

static bool copy_licence(const char *path, const struct stat *st, void *context, struct error *err)
{
	const struct licence_copy *copy = context;
	auto_free char *source = path_join(copy->dir, path);
	auto_free char *kept = path_join("licenses", path_base(path));
	return !S_ISREG(st->st_mode) || tree_has(copy->tree, kept) ||
	       tree_add_copy(copy->tree, kept, source, err);
}

/* A prefix holds no licences; they stay in the package's directory in the client's cache. */
static bool add_licences(struct tree *tree, const json_t *record, struct error *err)
{
	const char *package = str_or(
	        json_string_value(json_object_get(json_object_get(record, "link"), "source")),
	        json_string_value(json_object_get(record, "extracted_package_dir")));
	auto_free char *dir = package ? path_join(package, "info/licenses") : NULL;
	return !dir || !path_is_dir(dir) ||
	       fs_walk(dir, copy_licence, &(struct licence_copy){ tree, dir }, err);
}

static bool add_file(struct tree *tree, conda_filter *stored_name, const char *prefix,
                     const char *path, struct error *err)
{

	auto_free char *source = path_join(prefix, path);
	auto_free char *target = path_read_link(source);
	auto_free char *name = stored_name(path);
	if (!name || !path_is_plain(path) || tree_has(tree, name))
		return true;
	if (!target)
		return tree_add_copy(tree, name, source, err);
	auto_free char *destination = link_destination(name, target);
	return !destination || tree_add_link(tree, name, target, err);
}

static bool import(const char *stage, struct component *component, const char *prefix,
                   conda_filter *stored_name, struct error *err)
{
	auto_free char *stem = str_substitute(component->location, "=", "-");
	auto_free char *path = xasprintf("%s/conda-meta/%s.json", prefix, stem);
	json_auto_t *record = json_load_file(path, 0, NULL);
	const char *sha256 = json_string_value(json_object_get(record, "sha256"));
	if (!str_is_sha256(sha256))
		return error_set(err, "the conda client left no record of it with a SHA-256");
	if (component->sha256 && !str_eq(component->sha256, sha256)) {
		error_set(err, "checksum mismatch: expected SHA-256 %s, got %s", component->sha256,
		          sha256);
		return error_hint(
		        err,
		        "nothing was installed; your conda mirror has another file under this name");
	}
	str_replace(&component->sha256, xstrdup(sha256));

	auto_tree tree = { 0 };
	if (!store_start(&tree, stage, err))
		return false;
	size_t index;
	json_t *file;
	json_array_foreach (json_object_get(record, "files"), index, file)
		if (json_is_string(file) &&
		    !add_file(&tree, stored_name, prefix, json_string_value(file), err))
			return false;
	return add_licences(&tree, record, err) && store_seal(&tree, err);
}

bool conda_fetch(struct store *store, struct components *components, conda_filter *stored_name,
                 struct error *err)
{
	auto_strlist specs = { 0 };
	array_each (component, components)
		strlist_add_once(&specs, component->location);
	auto_free char *prefix = store_stage(store);
	auto_free char *staging = path_parent(prefix);
	if (!fs_mkdirs(staging, err) || !conda_extract(store->settings, &specs, prefix, err))
		return error_as(err, ERROR_FAILED);

	auto_strlist stages = { 0 };
	auto_strlist digests = { 0 };
	array_each (component, components) {

		auto_free char *stage = store_stage(store);
		if (!import(stage, component, prefix, stored_name, err))
			return error_wrap(err, "cannot store '%s'", component->name);
		strlist_add(&stages, stage);
		strlist_add(&digests, component->sha256);
	}
	return fs_remove(prefix, err) && store_publish(store, &stages, &digests, err);
}
