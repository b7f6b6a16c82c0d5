#include "activate/state.h"

#include <ctype.h>

static const char search_paths[] = "PATH LD_LIBRARY_PATH PKG_CONFIG_PATH LIBRARY_PATH CPATH "
                                   "C_INCLUDE_PATH CPLUS_INCLUDE_PATH";
static const char single_values[] =
        "CUDA_HOME CUDA_PATH CUDAToolkit_ROOT CUDACXX CUDAHOSTCXX CUDAARCHS TORCH_CUDA_ARCH_LIST "
        "NVCC_CCBIN NVCC_PREPEND_FLAGS CC CXX CUDAENV_ACTIVE CUDAENV_HOST_PATH";

/* The text is "NAME,before,after;...". A value is "-" for unset, else "=" and its bytes, with
 * %XX for any that could be misread. */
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

static void record_each(struct strbuf *state, const char *names, const struct strlist *before,
                        const struct strlist *after)
{
	auto_strlist list = { 0 };
	strlist_words(&list, names, " ");
	strlist_each (name, &list) {
		if (str_eq(env_get(before, name), env_get(after, name)))
			continue;
		strbuf_puts(state, name);
		encode(state, env_get(before, name));
		encode(state, env_get(after, name));
		strbuf_putc(state, ';');
	}
}

void state_record(const struct strlist *before, struct strlist *after)
{
	auto_strbuf state = { 0 };
	record_each(&state, search_paths, before, after);
	record_each(&state, single_values, before, after);
	env_set(after, STATE_VARIABLE, state.data);
}

/* Leaves in each list only what the other lacks, counting repeats. */
static void cancel_common(struct strlist *a, struct strlist *b)
{
	for (size_t i = a->count; i-- > 0;) {
		long match = strlist_find(b, a->items[i]);
		if (match >= 0) {
			strlist_remove(b, (size_t)match);
			strlist_remove(a, i);
		}
	}
}

/* Puts entry back in front of the first of its old followers that is still there. */
static void restore_entry(struct strlist *now, const struct strlist *old, const char *entry)
{
	long place = -1;
	for (size_t i = (size_t)strlist_find(old, entry) + 1; place < 0 && i < old->count; i++)
		place = strlist_find(now, old->items[i]);
	strlist_insert(now, place < 0 ? now->count : (size_t)place, entry);
}

static char *merge_path(const char *before, const char *after, const char *current)
{
	auto_strlist old = { 0 };
	auto_strlist removed = { 0 };
	auto_strlist added = { 0 };
	auto_strlist now = { 0 };
	strlist_split(&old, before, ':');
	strlist_split(&removed, before, ':');
	strlist_split(&added, after, ':');
	strlist_split(&now, current, ':');
	cancel_common(&removed, &added);
	strlist_each (entry, &added) {
		long index = strlist_find(&now, entry);
		if (index >= 0)
			strlist_remove(&now, (size_t)index);
	}
	strlist_each (entry, &removed)
		if (!strlist_has(&now, entry))
			restore_entry(&now, &old, entry);
	return now.count || before ? strlist_join(&now, ":") : NULL;
}

static void undo_one(struct strlist *env, const char *name, const char *before, const char *after)
{
	const char *current = env_get(env, name);
	if (str_eq(current, after)) {
		env_set(env, name, before);
	} else if (current && str_has_word(search_paths, name)) {
		auto_free char *merged = merge_path(before, after, current);
		env_set(env, name, merged);
	} else if (current && after && str_eq(name, "NVCC_PREPEND_FLAGS") &&
	           strstr(current, after)) {
		auto_free char *flags = str_substitute(current, after, str_or(before, ""));
		env_set(env, name, flags);
	}
}

void state_undo(struct strlist *env)
{
	auto_strlist records = { 0 };
	strlist_words(&records, env_get(env, STATE_VARIABLE), ";");
	env_set(env, STATE_VARIABLE, NULL);
	strlist_each (record, &records) {
		auto_strlist fields = { 0 };
		strlist_split(&fields, record, ',');
		if (fields.count != 3 || !(str_has_word(search_paths, fields.items[0]) ||
		                           str_has_word(single_values, fields.items[0])))
			continue;
		auto_free char *before = decode(fields.items[1]);
		auto_free char *after = decode(fields.items[2]);
		undo_one(env, fields.items[0], before, after);
	}
}
