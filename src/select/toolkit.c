#include "select/toolkit.h"

#include "base/path.h"
#include "select/external.h"
#include "select/root.h"

static char *title_of(const char *name, struct version version)
{
	if (version_of(name).count || !version.count)
		return xstrdup(name);
	return xasprintf("%u.%u (%s)", version.part[0], version.part[1], name);
}

bool toolkit_open(struct toolkit *toolkit, const char *root, const char *name)
{
	auto_free char *home = xasprintf("%s/versions/%s", root, name);
	auto_record record = { 0 };
	if (!str_is_name(name) || !record_try_read(&record, home) || !record.source)
		return false;
	toolkit_release(toolkit);
	*toolkit = (struct toolkit){
		.name = xstrdup(name),
		.title = title_of(name, record.version),
		.path = xstrdup(str_or(record.path, home)),
		.root = xstrdup(root),
		.identity = identity_of(name),
		.version = record.version,
		.composed = !record.path,
		.record = record,
	};
	record = (struct record){ 0 };
	return true;
}

struct toolkit toolkit_of_system(const char *dir, struct version version)
{
	char *name = external_name(dir, version);
	return (struct toolkit){ .name = name,
		                 .title = title_of(name, version),
		                 .path = xstrdup(dir),
		                 .identity = identity_of(name),
		                 .version = version,
		                 .record = { .version = version, .source = SOURCE_SYSTEM } };
}

void toolkit_move(struct toolkit *to, struct toolkit *from)
{
	toolkit_release(to);
	*to = *from;
	*from = (struct toolkit){ 0 };
}

void toolkit_release(struct toolkit *toolkit)
{
	free(toolkit->name);
	free(toolkit->title);
	free(toolkit->path);
	free(toolkit->root);
	record_release(&toolkit->record);
	*toolkit = (struct toolkit){ 0 };
}

bool toolkit_is_installed(const struct toolkit *toolkit)
{
	return toolkit->record.profile != PROFILE_UNSET;
}

const char *toolkit_origin(const struct toolkit *toolkit)
{
	return str_or(toolkit->record.origin, toolkit->path);
}

static bool has_marker(const struct toolkit *toolkit, const struct part *part)
{
	auto_strlist patterns = { 0 };
	auto_strlist found = { 0 };
	strlist_words(&patterns, part->marker, " ");
	strlist_each (pattern, &patterns) {
		auto_free char *per_target = path_join("targets/*", pattern);
		path_glob(toolkit->path, pattern, &found);
		if (!found.count)
			path_glob(toolkit->path, per_target, &found);
	}
	return found.count > 0;
}

bool toolkit_has_part(const struct toolkit *toolkit, const char *part)
{
	part = part_holding(part, toolkit->version);
	if (toolkit->record.source == SOURCE_RUNFILE) /* It has all that its release has. */
		return true;
	if (toolkit->record.source == SOURCE_NVIDIA && str_eq(part, PART_STATIC))
		return true;
	if (toolkit_is_installed(toolkit))
		return record_has_part(&toolkit->record, part);
	const struct part *row = part_named(part);
	return row && has_marker(toolkit, row);
}

bool toolkit_has_part_or_library(const struct toolkit *toolkit, const char *name)
{
	if (is_library(name))
		return identity_library(&toolkit->identity, name).count > 0;
	return toolkit_has_part(toolkit, name);
}

bool toolkit_has_parts(const struct toolkit *toolkit, const struct request *request)
{
	strlist_each (part, &request->parts)
		if (!toolkit_has_part(toolkit, part))
			return false;
	if (toolkit_is_installed(toolkit) || request->profile == PROFILE_UNSET)
		return toolkit->record.profile >= request->profile;
	array_each (part, parts_table())
		if (part->always && request_wants(request, part) && !has_marker(toolkit, part))
			return false;
	return true;
}

char *toolkit_program(const struct toolkit *toolkit, const char *tool, struct error *err)
{
	auto_free char *path = xasprintf("%s/bin/%s", toolkit->path, tool);
	if (!strchr(tool, '/') && path_is_program(path))
		return str_steal(&path);
	const struct part *part = part_of_program(tool);
	if (!strchr(tool, '/') && path_exists(path) && !path_is_dir(path)) {
		error_set(err, "'%s' of CUDA %s cannot be executed", path, toolkit->title);
		error_hint(
		        err,
		        "if its filesystem is not mounted noexec, run 'cudaenv verify --repair'");
		return NULL;
	}
	error_set(err, "CUDA %s has no '%s'", toolkit->title, tool);
	if (part && strlist_has(&toolkit->record.parts, part->name))
		error_hint(err, "run 'cudaenv verify --repair'");
	else if (part && toolkit_is_installed(toolkit))
		error_hint(err, "run 'cudaenv install %s --with %s'", toolkit->name, part->name);
	else
		error_hint(err, "its programs are in %s/bin", toolkit->path);
	return NULL;
}

struct search {
	const struct request *request;
	const struct lockfile *lock; /* may be NULL */
	struct identity named;       /* of a request by name */
	struct toolkit *best;
};

static bool has_libraries(const struct identity *identity, const struct request *request)
{
	array_each (wanted, &request->libraries)
		if (!spec_matches(&wanted->version, identity_library(identity, wanted->name)))
			return false;
	return true;
}

/* The set of libraries must be the same, so that a project that asks for no cuDNN never sees one.
 * "NAME+cudnn8.9.7" answers a request for NAME with cuDNN. */
static bool name_fits(const struct search *search, const char *name)
{
	const struct request *request = search->request;
	struct identity identity = identity_of(name);
	if (!has_libraries(&identity, request))
		return false;
	if (search->named.count)
		return str_eq(name, request->version.text);
	if (request->version.kind == SPEC_NAME && !identity_same_base(&identity, &search->named))
		return false;
	return identity.count == request->libraries.count;
}

static bool version_fits(struct version version, const struct request *request)
{
	return request->version.kind == SPEC_NAME || spec_matches(&request->version, version);
}

static int tags_of(const struct identity *identity)
{
	return (*identity->build != '\0') + (*identity->libraries_build != '\0');
}

static bool is_better(const struct toolkit *found, const struct toolkit *best,
                      const struct request *request)
{
	int order = best->name ? version_compare(found->version, best->version) : 1;
	if (!order)
		order = identity_is_release(&found->identity) -
		        identity_is_release(&best->identity);
	/* A build that only a lock asked for comes last. */
	if (!order)
		order = tags_of(&best->identity) - tags_of(&found->identity);
	array_each (wanted, &request->libraries)
		if (!order)
			order = version_compare(identity_library(&found->identity, wanted->name),
			                        identity_library(&best->identity, wanted->name));
	return order > 0;
}

static bool serves(const struct search *search, const struct toolkit *found)
{
	return version_fits(found->version, search->request) &&
	       toolkit_has_parts(found, search->request) &&
	       (!search->lock || lockfile_admits(search->lock, search->request, &found->record));
}

static void consider(const struct search *search, struct toolkit *found)
{
	if (serves(search, found) && is_better(found, search->best, search->request))
		toolkit_move(search->best, found);
}

/* An installed toolkit's name starts with its version, so most records need not be opened. */
static void search_root(const struct search *search, const char *root)
{
	auto_free char *dir = path_join(root, "versions");
	auto_strlist names = { 0 };
	path_list(dir, &names);
	for (size_t i = names.count; i-- > 0;) {
		const char *name = names.items[i];
		struct version version = version_of(name);
		if (version.count && (!version_fits(version, search->request) ||
		                      version_compare(version, search->best->version) < 0))
			continue;
		auto_toolkit found = { 0 };
		if (name_fits(search, name) && toolkit_open(&found, root, name))
			consider(search, &found);
	}
}

static void add_system_toolkits(struct toolkits *list, const struct settings *settings)
{
	auto_strlist dirs = { 0 };
	external_system_dirs(settings->system_root, &dirs);
	strlist_each (dir, &dirs) {
		struct version version = external_version(dir);
		bool listed = !version.count || !path_has(dir, "bin/nvcc");
		array_each (other, list)
			listed = listed || str_eq(toolkit_origin(other), dir);
		if (!listed)
			*array_push(list) = toolkit_of_system(dir, version);
	}
}

bool toolkit_find_locked(struct toolkit *toolkit, const struct settings *settings,
                         const struct request *request, const struct lockfile *lock)
{
	const struct spec *spec = &request->version;
	struct search search = { request, lockfile_holds(lock) ? lock : NULL, .best = toolkit };
	if (spec->kind == SPEC_NAME)
		search.named = identity_of(spec->text);
	toolkit_release(toolkit);
	/* The commonest request of all, as CUDAENV_VERSION holds it, has no better answer. */
	if (spec_is_exact(spec) && !request->libraries.count &&
	    toolkit_open(toolkit, settings->root, spec->text) && serves(&search, toolkit))
		return true;
	toolkit_release(toolkit);
	search_root(&search, settings->root);
	strlist_each (root, &settings->shared_roots)
		if (root_is_readable(root))
			search_root(&search, root);
	if (toolkit->name)
		return true;

	auto_toolkits system = { 0 };
	add_system_toolkits(&system, settings);
	array_each (found, &system)
		if (name_fits(&search, found->name))
			consider(&search, found);
	return toolkit->name != NULL;
}

bool toolkit_find(struct toolkit *toolkit, const struct settings *settings,
                  const struct request *request)
{
	return toolkit_find_locked(toolkit, settings, request, NULL);
}

char *compiler_made_of(const struct settings *settings, const struct components *packages)
{
	auto_strlist homes = { 0 };
	path_glob(settings->root, "compilers/gcc-*", &homes);
	strlist_each (root, &settings->shared_roots)
		path_glob(root, "compilers/gcc-*", &homes);
	strlist_each (home, &homes) {
		auto_record record = { 0 };
		bool same = record_try_read(&record, home);
		array_each (package, packages)
			same = same && components_include(&record.components, package);
		if (same)
			return xstrdup(home);
	}
	return NULL;
}

bool toolkit_at(struct toolkit *toolkit, const struct settings *settings, const char *path)
{
	auto_toolkits all = { 0 };
	toolkits_list(&all, settings);
	array_each (found, &all) {
		if (str_eq(found->path, path) || str_eq(found->record.origin, path)) {
			toolkit_move(toolkit, found);
			return true;
		}
	}
	return false;
}

void toolkits_of_root(struct toolkits *list, const char *root)
{
	auto_free char *dir = path_join(root, "versions");
	auto_strlist names = { 0 };
	path_list(dir, &names);
	strlist_each (name, &names) {
		struct toolkit toolkit = { 0 };
		if (toolkit_open(&toolkit, root, name))
			*array_push(list) = toolkit;
	}
}

static int compare_toolkits(const void *a, const void *b)
{
	const struct toolkit *first = a;
	const struct toolkit *second = b;
	int order = version_compare(first->version, second->version);
	order = order ? order : strverscmp(first->name, second->name);
	return order ? order : strcmp(first->path, second->path);
}

void toolkits_list(struct toolkits *list, const struct settings *settings)
{
	toolkits_of_root(list, settings->root);
	strlist_each (root, &settings->shared_roots)
		if (!str_eq(root, settings->root) && root_is_readable(root))
			toolkits_of_root(list, root);
	add_system_toolkits(list, settings);
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_toolkits);
}

void toolkits_release(struct toolkits *list)
{
	array_each (toolkit, list)
		toolkit_release(toolkit);
	free(list->items);
	*list = (struct toolkits){ 0 };
}
