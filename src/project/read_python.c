/* Requirements files, pyproject.toml, and the locks of uv and Poetry. */
#include "project/pins.h"

#include "base/path.h"

enum {
	MOST_INCLUDED = 100
};

/* The value of one of these options, in any of pip's spellings; or NULL. */
static const char *option_value(const char *line, const char *names)
{
	auto_strlist list = { 0 };
	strlist_words(&list, names, " ");
	strlist_each (name, &list)
		if (str_after(line, name))
			return line + strlen(name) + strspn(line + strlen(name), " \t=");
	return NULL;
}

/* Only within the project. */
static void include(const struct file *file, const char *other)
{
	struct reading *reading = file->reading;
	auto_free char *own = path_join(reading->top, file->name);
	auto_free char *dir = path_parent(own);
	auto_free char *path = path_join(dir, other);
	auto_free char *real = path_resolve(path);
	const char *name = path_within(real, reading->top);
	if (!str_empty(name) && reading->included.count < MOST_INCLUDED)
		read_file(reading, name, read_requirements);
}

void read_requirements(struct file *file)
{
	if (strlist_has(&file->reading->included, file->name))
		return;
	strlist_add(&file->reading->included, file->name);
	/* An index holds for the whole file, wherever it stands. */
	auto_strbuf indexes = { 0 };
	auto_lines first = { 0 };
	for (char *line; (line = lines_next(&first, file, true));) {
		const char *index =
		        option_value(str_trim(strip_comment(line)),
		                     "--index-url --extra-index-url --find-links -i -f");
		if (index)
			strbuf_printf(&indexes, "%s/", index);
	}
	bool is_main = str_has_word("requirements.txt requirements.in", file->name);
	struct pin_context context = { is_main ? PIN_REQUIRED : PIN_IN_EXTRA,
		                       .index = indexes.data };
	auto_lines lines = { 0 };
	for (char *line; (line = lines_next(&lines, file, true));) {
		line = str_trim(strip_comment(line));
		const char *other = option_value(line, "--requirement --constraint -r -c");
		if (other)
			include(file, other);
		else if (*line != '-')
			pin_requirement(file, line, &context);
	}
}

static const char *url_named(const struct node *indexes, const char *name)
{
	array_each (index, indexes)
		if (str_eq(node_text(index, "name"), name))
			return node_text(index, "url");
	return NULL;
}

/* One of uv's sources for a package; false if it is for another system or extra. */
static bool pin_from_source(struct file *file, const struct node *top,
                            const struct node *requirement, const struct node *source,
                            struct pin_context context)
{
	const char *extra = str_or(node_text(source, "extra"), node_text(source, "group"));
	if (!marker_holds(node_text(source, "marker"), context.extra) ||
	    (*extra && context.extra && !str_eq(extra, context.extra)))
		return false;
	if (*extra)
		context.weight = PIN_IN_EXTRA;
	context.index = url_named(node_at(top, "tool/uv/index"), node_text(source, "index"));
	pin_requirement(file, str_or(node_text(source, "url"), requirement->text), &context);
	return true;
}

static void read_list(struct file *file, const struct node *top, const struct node *list,
                      struct pin_context context)
{
	auto_strbuf general = { 0 };
	array_each (index, node_at(top, "tool/uv/index"))
		if (!str_eq(node_text(index, "explicit"), "true"))
			strbuf_printf(&general, "%s/", node_text(index, "url"));
	strbuf_printf(&general, "%s/", node_text(top, "tool/uv/index-url"));
	array_each (index, node_at(top, "tool/uv/extra-index-url"))
		strbuf_printf(&general, "%s/", str_or(index->text, ""));
	context.index = general.data;
	array_each (requirement, list) {
		auto_free char *name = requirement->text ? pin_package(requirement->text) : NULL;
		if (!name)
			continue;
		file->line = requirement->line;
		const struct node *sources = node_at(node_at(top, "tool/uv/sources"), name);
		bool is_list = sources->count && !sources->items[0].key;
		bool sourced = !is_list && sources->count &&
		               pin_from_source(file, top, requirement, sources, context);
		for (size_t i = 0; is_list && i < sources->count; i++)
			sourced |= pin_from_source(file, top, requirement, &sources->items[i],
			                           context);
		if (!sourced)
			pin_requirement(file, requirement->text, &context);
	}
}

/* torch = "2.3.1", or torch = { version = "2.3.1", source = "...", extras = [...], markers = "..."
 * }. */
static void read_poetry_entry(struct file *file, const struct node *top, const char *name,
                              const struct node *entry)
{
	const char *platform = node_text(entry, "platform");
	if (*platform && !str_eq(platform, "linux"))
		return;
	auto_strbuf text = { 0 };
	strbuf_printf(&text, "%s[", name);
	array_each (extra, node_at(entry, "extras"))
		strbuf_printf(&text, "%s,", str_or(extra->text, ""));
	strbuf_printf(&text, "]%s", str_or(entry->text, node_text(entry, "version")));
	auto_free char *whole = xasprintf("%s;%s", str_or(node_text(entry, "url"), text.data),
	                                  node_text(entry, "markers"));
	file->line = entry->line;
	pin_requirement(file, whole,
	                &(struct pin_context){
	                        PIN_REQUIRED, .index = url_named(node_at(top, "tool/poetry/source"),
	                                                         node_text(entry, "source")) });
}

void read_pyproject(struct file *file)
{
	auto_node top = { 0 };
	if (!parse_document(&top, file, toml_parse))
		return;
	read_list(file, &top, node_at(&top, "project/dependencies"),
	          (struct pin_context){ .weight = PIN_REQUIRED });
	read_list(file, &top, node_at(&top, "build-system/requires"),
	          (struct pin_context){ .weight = PIN_IN_EXTRA });
	array_each (extra, node_at(&top, "project/optional-dependencies"))
		read_list(file, &top, extra,
		          (struct pin_context){ PIN_IN_EXTRA, .extra = extra->key });
	array_each (group, node_at(&top, "dependency-groups"))
		read_list(file, &top, group,
		          (struct pin_context){ PIN_IN_EXTRA, .extra = group->key });
	array_each (entry, node_at(&top, "tool/poetry/dependencies")) {
		bool is_list = entry->count && !entry->items[0].key;
		if (entry->key && !is_list)
			read_poetry_entry(file, &top, entry->key, entry);
		for (size_t i = 0; entry->key && is_list && i < entry->count; i++)
			read_poetry_entry(file, &top, entry->key, &entry->items[i]);
	}
	if (node_at(&top, "tool/pixi")->count)
		read_pixi(file);
}

static bool is_for_this_machine(const struct node *package)
{
	const struct node *markers = node_at(package, "resolution-markers");
	array_each (marker, markers)
		if (marker_holds(str_or(marker->text, ""), NULL))
			return true;
	return !markers->count && marker_holds(node_text(package, "markers"), NULL);
}

void read_python_lock(struct file *file)
{
	auto_node top = { 0 };
	if (!parse_document(&top, file, toml_parse))
		return;
	bool has_wheels = strstr(file->text, "\"nvidia-cuda-runtime") != NULL;
	array_each (package, node_at(&top, "package")) {
		auto_free char *text =
		        xasprintf("%s%s==%s", node_text(package, "name"), has_wheels ? "[ctk]" : "",
		                  node_text(package, "version"));
		const char *index = str_or(node_text(package, "source/registry"),
		                           node_text(package, "source/url"));
		file->line = node_at(package, "version")->line;
		if (is_for_this_machine(package))
			pin_requirement(file, text,
			                &(struct pin_context){ PIN_LOCKED, .index = index });
	}
}
