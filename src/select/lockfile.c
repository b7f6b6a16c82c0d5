#include "select/lockfile.h"

#include "base/path.h"
#include "select/ini.h"

char *lockfile_path(const struct project *project)
{
	auto_free char *dir = path_parent(project->path);
	return path_join(dir, PROJECT_FILE ".lock");
}

void lockfile_add(struct lockfile *lock, const char *platform, const char *name,
                  const char *version, const char *sha256)
{
	*array_push(&lock->components) =
	        (struct locked_component){ xstrdup(platform), xstrdup(name), xstrdup(version),
		                           xstrdup(sha256) };
}

const struct locked_component *lockfile_component(const struct lockfile *lock, const char *platform,
                                                  const char *name)
{
	array_each (locked, &lock->components)
		if (str_eq(locked->platform, platform) && str_eq(locked->name, name))
			return locked;
	return NULL;
}

static bool take_component(struct lockfile *lock, const struct ini_entry *entry, struct error *err)
{
	auto_strlist words = { 0 };
	strlist_words(&words, entry->value, " \t");
	if (words.count != 2 || !str_is_name(words.items[0]) || !str_is_sha256(words.items[1]))
		return error_set(err, "expected a version and a SHA-256 digest");
	lockfile_add(lock, entry->section, entry->key, words.items[0], words.items[1]);
	return true;
}

static bool take_entry(const struct ini_entry *entry, void *context, struct error *err)
{
	struct lockfile *lock = context;
	const char *key = entry->key;
	const char *value = entry->value;
	if (!key)
		return error_set(err, "expected 'key = value'");
	if (*entry->section)
		return take_component(lock, entry, err);
	if (str_eq(key, "format") && !str_eq(value, "1")) {
		error_set(err, "format '%.20s' is newer than this cudaenv", value);
		lock->too_new = true;
		return error_hint(err, "upgrade cudaenv");
	}
	if (str_eq(key, "request"))
		str_replace(&lock->request, xstrdup(value));
	if (str_eq(key, "source")) {
		str_replace(&lock->source, xstrdup(value));
		return str_has_word("nvidia conda", value) ||
		       error_set(err, "'%.60s' is not a source", value);
	}
	if (str_eq(key, "release")) {
		struct version version;
		lock->exact.version = spec_of(value);
		return (version_parse(value, &version) && version.count >= 2) ||
		       error_set(err, "'%.60s' is not a release", value);
	}
	return !rows_find(asset_table("libraries"), key) ||
	       request_add_library(&lock->exact, key, value, err);
}

static bool suggest_relocking(struct error *err)
{
	return error_hint(err, "restore the file, or run 'cudaenv lock' to write it anew");
}

bool lockfile_parse(struct lockfile *lock, const char *path, const char *text, struct error *err)
{
	if (!ini_visit(path, text, take_entry, lock, err))
		return !lock->too_new && suggest_relocking(err);
	if (lock->request && lock->source && lock->exact.version.kind == SPEC_RANGE)
		return true;
	error_set(err, "%s: it lacks its request, release or source", path);
	return suggest_relocking(err);
}

bool lockfile_read(struct lockfile *lock, const char *path, struct error *err)
{
	if (!path_exists(path))
		return true;
	auto_free char *text = ini_load(path, err);
	return text && lockfile_parse(lock, path, text, err);
}

bool lockfile_agrees(const struct lockfile *lock, const struct request *request)
{
	if (!lock->request)
		return false;
	auto_free char *text = request_text(request);
	auto_free char *line = xasprintf("install %s", text);
	if (!str_eq(lock->request, line) ||
	    lock->exact.libraries.count != request->libraries.count ||
	    !spec_matches(&request->version, version_of(lock->exact.version.text)))
		return false;
	array_each (wanted, &request->libraries) {
		const struct wanted_library *locked = request_library(&lock->exact, wanted->name);
		if (!locked || !spec_matches(&wanted->version, version_of(locked->version.text)))
			return false;
	}
	return true;
}

static int compare_components(const void *a, const void *b)
{
	const struct locked_component *first = a;
	const struct locked_component *second = b;
	int order = strcmp(second->platform, first->platform); /* x86_64 before sbsa */
	return order ? order : strcmp(first->name, second->name);
}

char *lockfile_text(struct lockfile *lock)
{
	struct strbuf text = { 0 };
	strbuf_printf(&text,
	              "# Written by 'cudaenv lock'. Commit it beside " PROJECT_FILE ".\n"
	              "format = 1\nrequest = %s\nrelease = %s\nsource = %s\n",
	              lock->request, lock->exact.version.text, lock->source);
	const struct rows *libraries = asset_table("libraries");
	array_each (row, libraries) {
		const struct wanted_library *locked = request_library(&lock->exact, row->items[0]);
		if (locked)
			strbuf_printf(&text, "%s = %s\n", locked->name, locked->version.text);
	}

	if (lock->components.count)
		qsort(lock->components.items, lock->components.count,
		      sizeof(*lock->components.items), compare_components);
	const char *platform = NULL;
	array_each (item, &lock->components) {
		if (!str_eq(platform, item->platform))
			strbuf_printf(&text, "\n[%s]\n", item->platform);
		platform = item->platform;
		strbuf_printf(&text, "%s = %s %s\n", item->name, item->version, item->sha256);
	}
	return strbuf_detach(&text);
}

void lockfile_release(struct lockfile *lock)
{
	free(lock->request);
	free(lock->source);
	request_release(&lock->exact);
	array_each (item, &lock->components) {
		free(item->platform);
		free(item->name);
		free(item->version);
		free(item->sha256);
	}
	free(lock->components.items);
	*lock = (struct lockfile){ 0 };
}
