#include "activate/state.h"

#include "activate/inherited.h"
#include "activate/preload.h"
#include "activate/site_modules.h"
#include "nvcc/policy.h"

#include <ctype.h>

static const char search_paths[] =
        "PATH LD_LIBRARY_PATH PKG_CONFIG_PATH LIBRARY_PATH CPATH COMPILER_PATH "
        "C_INCLUDE_PATH CPLUS_INCLUDE_PATH CMAKE_PREFIX_PATH CMAKE_LIBRARY_PATH LD_PRELOAD ASAN_OPTIONS";
static const char single_values[] =
        "CUDA_HOME CUDA_PATH CUDAToolkit_ROOT CUDACXX CUDAHOSTCXX CUDAARCHS TORCH_CUDA_ARCH_LIST "
        "FORCE_CUDA MAX_JOBS "
        "CCACHE_NAMESPACE SCCACHE_C_CUSTOM_CACHE_BUSTER " POLICY_VARIABLE
        " " POLICY_COMPILER_VARIABLE " "
        "NVCC_CCBIN CC CXX CUDAENV_ACTIVE CUDAENV_HOST_PATH CUDAENV_UNMET " REDIRECT_VARIABLE
        " " RUN_PATH_VARIABLE " " OTHER_HOME_VARIABLES " " OTHER_NVCC_VARIABLES " " FLAG_VARIABLES;

/* The text is a row of records, each ended by ';', whose fields are parted by ','. A value is "-"
 * for unset, else "=" and its bytes, with %XX for any that could be misread.
 *
 *   NAME,before,after                   a single value; the first release wrote search paths so too
 *   NAME,was-set,fingerprint,EDIT,...   a search path, where an EDIT is the value "+:INDEX:ENTRY"
 * or
 *                                       "-:INDEX:ENTRY[:FOLLOWER]"; the fingerprint is of the
 * result LOADEDMODULES,modules               the site's CUDA modules that were loaded */
static void encode(struct strbuf *out, const char *value)
{
	strbuf_puts(out, value ? ",=" : ",-");
	for (const char *at = value; at && *at; at++) {
		if (isalnum((unsigned char)*at) || strchr("/:._+-", *at))
			strbuf_putc(out, *at);
		else
			strbuf_printf(out, "%%%02x", (unsigned char)*at);
	}
}

static char *decode(const char *text)
{
	if (*text++ != '=')
		return NULL;
	struct strbuf value = { 0 };
	for (; *text; text++) {
		char c = *text;
		if (c == '%' && isxdigit((unsigned char)text[1]) &&
		    isxdigit((unsigned char)text[2])) {
			c = (char)strtoul((const char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
		}
		strbuf_putc(&value, c);
	}
	return strbuf_detach(&value);
}

/* One entry more or less in a search path. */
struct edit {
	bool added;
	size_t index; /* in the new list if it was added, else in the old one */
	char *entry;
	char *next_kept; /* of one that was removed: the next that stayed, or NULL */
};

/* The edits are in order of falling index. */
struct path_change {
	bool was_set;
	bool only_adds; /* so a record that says otherwise is not ours */
	char *fingerprint;
	struct edit *items;
	size_t count;
};

static void path_change_release(struct path_change *change)
{
	array_each (edit, change) {
		free(edit->entry);
		free(edit->next_kept);
	}
	free(change->items);
	free(change->fingerprint);
}
#define auto_path_change CLEANUP(path_change_release) struct path_change

static char *fingerprint_of(const char *value)
{
	return value ? str_fingerprint(value) : xstrdup("unset");
}

/* From the end, since activation works at the front. */
static void find_change(struct path_change *change, const char *before, const char *after)
{
	auto_strlist old = { 0 };
	auto_strlist new = { 0 };
	const char *next_kept = NULL;
	strlist_split(&old, before, ':');
	strlist_split(&new, after, ':');
	change->was_set = before != NULL;
	change->fingerprint = fingerprint_of(after);
	for (size_t i = old.count, j = new.count; i || j;) {
		if (i && j && str_eq(old.items[i - 1], new.items[j - 1])) {
			next_kept = old.items[--i];
			j--;
			continue;
		}
		long earlier = j ? strlist_find(&old, new.items[j - 1]) : 0;
		bool added = j && (earlier < 0 || (size_t)earlier >= i);
		size_t index = added ? --j : --i;
		*array_push(change) =
		        (struct edit){ added, index, xstrdup((added ? new : old).items[index]),
			               added ? NULL : xstrdup(next_kept) };
	}
}

static void write_change(struct strbuf *state, const char *before, const char *after)
{
	auto_path_change change = { 0 };
	find_change(&change, before, after);
	strbuf_printf(state, ",%d,%s", change.was_set, change.fingerprint);
	array_each (edit, &change) {
		auto_free char *text = xasprintf(
		        "%c:%zu:%s%s%s", edit->added ? '+' : '-', edit->index, edit->entry,
		        edit->next_kept ? ":" : "", str_or(edit->next_kept, ""));
		encode(state, text);
	}
}

static void read_change(struct path_change *change, const struct strlist *fields)
{
	if (!str_only(fields->items[1], "01")) {
		auto_free char *before = decode(fields->items[1]);
		auto_free char *after = decode(fields->items[2]);
		find_change(change, before, after);
		return;
	}
	change->was_set = str_eq(fields->items[1], "1");
	change->fingerprint = xstrdup(fields->items[2]);
	for (size_t i = 3; i < fields->count; i++) {
		auto_free char *text = decode(fields->items[i]);
		auto_strlist parts = { 0 };
		strlist_split(&parts, text, ':');
		if (parts.count >= 3)
			*array_push(change) =
			        (struct edit){ str_eq(parts.items[0], "+"),
				               (size_t)str_to_int(parts.items[1]),
				               xstrdup(parts.items[2]), xstrdup(parts.items[3]) };
	}
}

static void record_each(struct strbuf *state, const char *names, const struct strlist *before,
                        const struct strlist *after)
{
	auto_strlist list = { 0 };
	strlist_words(&list, names, " ");
	strlist_each (name, &list) {
		const char *old = env_get(before, name);
		const char *new = env_get(after, name);
		if (str_eq(old, new))
			continue;
		strbuf_puts(state, name);
		if (names == search_paths) {
			write_change(state, old, new);
		} else {
			encode(state, old);
			encode(state, new);
		}
		strbuf_putc(state, ';');
	}
}

void state_record(const struct strlist *before, struct strlist *after)
{
	auto_strbuf state = { 0 };
	auto_strlist modules = { 0 };
	site_modules(&modules, env_get(before, MODULES_VARIABLE));
	if (modules.count) {
		auto_free char *joined = strlist_join(&modules, ":");
		strbuf_puts(&state, MODULES_VARIABLE);
		encode(&state, joined);
		strbuf_putc(&state, ';');
	}
	record_each(&state, search_paths, before, after);
	record_each(&state, single_values, before, after);
	env_set(after, STATE_VARIABLE, state.data);
}

/* `exact` says that the list is as activation left it, so that the indexes hold. */
static void take_back(struct strlist *now, const struct path_change *change, bool exact,
                      const struct strlist *unloaded)
{
	array_each (edit, change) {
		long index = exact ? (long)edit->index : strlist_find(now, edit->entry);
		if (edit->added && index >= 0 && (size_t)index < now->count)
			strlist_remove(now, (size_t)index);
	}
	for (size_t i = change->count, dropped = 0; i-- > 0;) {
		const struct edit *edit = &change->items[i];
		if (edit->added || change->only_adds || (!exact && strlist_has(now, edit->entry)))
			continue;
		if (site_module_of(unloaded, edit->entry)) {
			dropped++;
			continue;
		}
		long index =
		        exact ? (long)(edit->index - dropped) : strlist_find(now, edit->next_kept);
		strlist_insert(now,
		               index < 0 || (size_t)index > now->count ? now->count : (size_t)index,
		               edit->entry);
	}
}

static void undo_path(struct strlist *env, const struct strlist *fields,
                      const struct strlist *unloaded)
{
	const char *name = fields->items[0];
	const char *current = env_get(env, name);
	auto_path_change change = { 0 };
	read_change(&change, fields);
	change.only_adds = str_eq(name, "LD_PRELOAD");
	auto_free char *fingerprint = fingerprint_of(current);
	bool exact = str_eq(fingerprint, change.fingerprint);
	if (!exact && !current)
		return;
	auto_strlist now = { 0 };
	strlist_split(&now, current, ':');
	take_back(&now, &change, exact, unloaded);
	bool stays = now.count || (change.was_set && !change.only_adds && !unloaded->count);
	auto_free char *value = stays ? strlist_join(&now, ":") : NULL;
	env_set(env, name, value);
}

static void undo_value(struct strlist *env, const struct strlist *fields,
                       const struct strlist *unloaded)
{
	const char *name = fields->items[0];
	const char *current = env_get(env, name);
	auto_free char *before = decode(fields->items[1]);
	auto_free char *after = decode(fields->items[2]);
	if (str_eq(current, after)) {
		env_set(env, name, before && site_module_of(unloaded, before) ? NULL : before);
	} else if (current && after && *after && str_has_word(FLAG_VARIABLES, name) &&
	           strstr(current, after)) {
		auto_free char *flags = str_substitute(current, after, str_or(before, ""));
		env_set(env, name, flags);
	}
}

static void find_unloaded(struct strlist *unloaded, const char *field, const struct strlist *env)
{
	auto_free char *recorded = decode(field);
	auto_strlist then = { 0 };
	auto_strlist now = { 0 };
	site_modules(&then, recorded);
	site_modules(&now, env_get(env, MODULES_VARIABLE));
	strlist_each (module, &then)
		if (!strlist_has(&now, module))
			strlist_add(unloaded, module);
}

void state_undo(struct strlist *env)
{
	auto_strlist records = { 0 };
	auto_strlist unloaded = { 0 };
	strlist_words(&records, env_get(env, STATE_VARIABLE), ";");
	env_set(env, STATE_VARIABLE, NULL);
	strlist_each (record, &records) {
		auto_strlist fields = { 0 };
		strlist_split(&fields, record, ',');
		if (fields.count == 2 && str_eq(fields.items[0], MODULES_VARIABLE))
			find_unloaded(&unloaded, fields.items[1], env);
		else if (fields.count >= 3 && str_has_word(search_paths, fields.items[0]))
			undo_path(env, &fields, &unloaded);
		else if (fields.count == 3 && str_has_word(single_values, fields.items[0]))
			undo_value(env, &fields, &unloaded);
	}
}
