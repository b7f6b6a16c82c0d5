#include "select/toolkit.h"

#include "base/path.h"
#include "select/external.h"
#include "select/root.h"

#include <ctype.h>

bool toolkit_open(struct toolkit *toolkit, const char *root, const char *name)
{
	auto_free char *home = xasprintf("%s/versions/%s", root, name);
	auto_free char *path = path_join(home, META_RECORD);
	auto_rows record = { 0 };
	if (!str_is_name(name) || !rows_try_read(&record, path) || !rows_get(&record, "source"))
		return false;
	const char *elsewhere = rows_get(&record, "path");
	toolkit_release(toolkit);
	*toolkit = (struct toolkit){
		.name = xstrdup(name),
		.path = xstrdup(elsewhere ? elsewhere : home),
		.root = xstrdup(root),
		.version = version_of(rows_get(&record, "version")),
		.source = rows_get(&record, "source"),
		.composed = !elsewhere,
		.record = record,
	};
	record = (struct rows){ 0 };
	return true;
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
	free(toolkit->path);
	free(toolkit->root);
	rows_release(&toolkit->record);
	*toolkit = (struct toolkit){ 0 };
}

bool toolkit_has_parts(const struct toolkit *toolkit, const struct request *request)
{
	enum profile profile = profile_of(rows_get(&toolkit->record, "profile"));
	if (profile == PROFILE_UNSET || str_eq(toolkit->source, "runfile"))
		return true;
	strlist_each (part, &request->parts)
		if (!str_has_word(rows_get(&toolkit->record, "parts"), part))
			return false;
	return profile >= request->profile;
}

char *toolkit_program(const struct toolkit *toolkit, const char *tool, struct error *err)
{
	auto_free char *path = xasprintf("%s/bin/%s", toolkit->path, tool);
	if (!strchr(tool, '/') && path_is_program(path))
		return str_steal(&path);
	const struct strlist *part = part_matching(PART_PROGRAMS, tool);
	error_set(err, "CUDA %s has no '%s'", toolkit->name, tool);
	if (part && str_has_word(rows_get(&toolkit->record, "parts"), part->items[0]))
		error_hint(err, "run 'cudaenv verify --repair'");
	else if (part && rows_get(&toolkit->record, "profile"))
		error_hint(err, "run 'cudaenv install %s --with %s'", toolkit->name,
		           part->items[0]);
	else
		error_hint(err, "its programs are in %s/bin", toolkit->path);
	return NULL;
}

struct version toolkit_library(const char *name, const char *library)
{
	for (const char *plus = name; (plus = strchr(plus, '+'));) {
		const char *number = str_after(++plus, library);
		if (number && isdigit((unsigned char)*number))
			return version_of(number);
	}
	return version_of(NULL);
}

/* The set must be the same, so that a project that asks for no cuDNN never sees one. */
static bool has_libraries(const char *name, const struct request *request)
{
	size_t added = 0;
	for (const char *at = name; *at; at++)
		added += *at == '+';
	array_each (wanted, &request->libraries)
		if (!spec_matches(&wanted->version, toolkit_library(name, wanted->name)))
			return false;
	return added == request->libraries.count;
}

/* "NAME+cudnn8.9.7" answers a request for NAME with cuDNN. */
static bool name_fits(const char *name, const struct request *request)
{
	const char *wanted = request->version.text;
	if (request->version.kind != SPEC_NAME)
		return has_libraries(name, request);
	if (strchr(wanted, '+'))
		return str_eq(name, wanted);
	const char *rest = str_after(name, wanted);
	return rest && (!*rest || *rest == '+') && has_libraries(name, request);
}

static bool version_fits(struct version version, const struct request *request)
{
	return request->version.kind == SPEC_NAME || spec_matches(&request->version, version);
}

static bool is_better(const struct toolkit *found, const struct toolkit *best,
                      const struct request *request)
{
	int order = best->name ? version_compare(found->version, best->version) : 1;
	if (!order)
		order = !!isdigit((unsigned char)*found->name) -
		        !!isdigit((unsigned char)*best->name);
	array_each (wanted, &request->libraries)
		if (!order)
			order = version_compare(toolkit_library(found->name, wanted->name),
			                        toolkit_library(best->name, wanted->name));
	return order > 0;
}

static void consider(struct toolkit *best, struct toolkit *found, const struct request *request)
{
	if (version_fits(found->version, request) && toolkit_has_parts(found, request) &&
	    is_better(found, best, request))
		toolkit_move(best, found);
}

/* An installed toolkit's name starts with its version, so most records need not be opened. */
static void search_root(struct toolkit *best, const char *root, const struct request *request)
{
	auto_free char *dir = path_join(root, "versions");
	auto_strlist names = { 0 };
	path_list(dir, &names);
	for (size_t i = names.count; i-- > 0;) {
		const char *name = names.items[i];
		struct version version = version_of(name);
		if (version.count && (!version_fits(version, request) ||
		                      version_compare(version, best->version) < 0))
			continue;
		auto_toolkit found = { 0 };
		if (name_fits(name, request) && toolkit_open(&found, root, name))
			consider(best, &found, request);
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
			listed = listed || str_eq(other->path, dir) ||
			         str_eq(rows_get(&other->record, "origin"), dir);
		if (!listed)
			*array_push(list) = (struct toolkit){ .name = external_name(dir, version),
				                              .path = xstrdup(dir),
				                              .version = version,
				                              .source = "system" };
	}
}

bool toolkit_find(struct toolkit *toolkit, const struct settings *settings,
                  const struct request *request)
{
	toolkit_release(toolkit);
	const struct spec *spec = &request->version;
	/* The commonest request of all, as CUDAENV_VERSION holds it, has no better answer. */
	if (spec_is_exact(spec) && !request->libraries.count &&
	    toolkit_open(toolkit, settings->root, spec->text) &&
	    toolkit_has_parts(toolkit, request))
		return true;
	toolkit_release(toolkit);
	search_root(toolkit, settings->root, request);
	strlist_each (root, &settings->shared_roots) {
		auto_error ignored = { 0 };
		if (root_check(root, &ignored))
			search_root(toolkit, root, request);
	}
	if (toolkit->name)
		return true;

	auto_toolkits system = { 0 };
	add_system_toolkits(&system, settings);
	array_each (found, &system)
		if (name_fits(found->name, request))
			consider(toolkit, found, request);
	return toolkit->name != NULL;
}

bool toolkit_at(struct toolkit *toolkit, const struct settings *settings, const char *path)
{
	auto_toolkits all = { 0 };
	toolkits_list(&all, settings);
	array_each (found, &all) {
		if (str_eq(found->path, path) || str_eq(rows_get(&found->record, "origin"), path)) {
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
	strlist_each (root, &settings->shared_roots) {
		auto_error ignored = { 0 };
		if (!str_eq(root, settings->root) && root_check(root, &ignored))
			toolkits_of_root(list, root);
	}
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
