#include "select/request.h"

#include "select/component.h"

bool request_set_profile(struct request *request, const char *word, struct error *err)
{
	request->profile = profile_of(word);
	if (request->profile != PROFILE_UNSET)
		return true;
	error_set(err, "'%.60s' is not a profile", word);
	error_hint(err, "choose minimal, default or full");
	return error_as(err, ERROR_USAGE);
}

bool request_add_part(struct request *request, const char *word, struct error *err)
{
	auto_free char *name = str_lower(xstrdup(word));
	if (!str_is_name(name)) {
		error_set(err, "'%.60s' is not the name of a component", word);
		return error_as(err, ERROR_USAGE);
	}
	const struct part *part = part_named(name);
	part = part ? part : part_of_manifest_key(name);
	part = part ? part : part_of_program(name);
	if (part && part_is_driver(part)) {
		error_set(err, "'%s' belongs to the driver, which cudaenv never installs", name);
		error_hint(err, "install the driver with your distribution's packages");
		return error_as(err, ERROR_USAGE);
	}
	strlist_add_once(&request->parts, part ? part->name : name);
	strlist_sort(&request->parts);
	return true;
}

static struct wanted_library *slot_for(struct request *request, const char *library)
{
	array_each (wanted, &request->libraries)
		if (str_eq(wanted->name, library))
			return wanted;
	struct wanted_library *wanted = array_push(&request->libraries);
	wanted->name = library_named(library)->name;
	return wanted;
}

struct wanted_library *request_put_library(struct request *request, const char *library,
                                           struct spec version)
{
	/* NVIDIA's file names add a build number, 8.9.7.29, which toolkit names leave out. */
	if (spec_is_exact(&version)) {
		auto_free char *release = version_text(version.clause[0].version, 3);
		version = spec_of(release);
	}
	struct wanted_library *wanted = slot_for(request, library);
	wanted->version = version;
	return wanted;
}

struct wanted_library *request_add_library(struct request *request, const char *library,
                                           const char *version, struct error *err)
{
	struct spec spec = spec_of(version);
	if (spec.kind != SPEC_RANGE) {
		error_set(err, "'%.60s' is not a version of %s", version, library);
		error_hint(err, "write one like 9, 8.9, 8.9.7 or latest");
		error_as(err, ERROR_USAGE);
		return NULL;
	}
	return request_put_library(request, library, spec);
}

const struct wanted_library *request_library(const struct request *request, const char *library)
{
	array_each (wanted, &request->libraries)
		if (str_eq(wanted->name, library))
			return wanted;
	return NULL;
}

bool request_wants(const struct request *request, const struct part *part)
{
	enum profile profile =
	        request->profile == PROFILE_UNSET ? PROFILE_DEFAULT : request->profile;
	if (part_is_driver(part))
		return false;
	return part_profile(part) <= profile || strlist_has(&request->optional_parts, part->name) ||
	       strlist_has(&request->parts, part->name);
}

bool request_wants_part(const struct request *request, const char *name)
{
	const struct part *part = part_named(name);
	if (part)
		return request_wants(request, part);
	if (is_library(name))
		return request_library(request, name) != NULL;
	return str_eq(name, PART_RUNFILE) || strlist_has(&request->parts, name) ||
	       request->profile >= PROFILE_FULL;
}

void request_implied(const struct request *request, struct version release, struct strlist *parts)
{
	strlist_each (part, &request->parts)
		parts_needed_by(part, release, parts);
	strlist_each (part, &request->optional_parts)
		parts_needed_by(part, release, parts);
	array_each (library, &request->libraries)
		parts_needed_by(library->name, release, parts);
}

void request_merge(struct request *request, const struct request *other)
{
	if (other->version.kind != SPEC_NONE)
		request->version = other->version;
	if (other->profile != PROFILE_UNSET)
		request->profile = other->profile;
	if (other->gcc)
		request->gcc = other->gcc;
	request->own_gcc = request->own_gcc || other->own_gcc;
	strlist_merge(&request->parts, &other->parts);
	strlist_merge(&request->optional_parts, &other->optional_parts);
	strlist_sort(&request->parts);
	array_each (theirs, &other->libraries) {
		struct wanted_library *wanted = slot_for(request, theirs->name);
		wanted->version = theirs->version;
		str_replace(&wanted->file, xstrdup(theirs->file));
	}
}

void request_words(const struct request *request, struct strlist *words)
{
	strlist_add(words, request->version.text);
	if (request->profile != PROFILE_UNSET) {
		strlist_add(words, "--profile");
		strlist_add(words, profile_name(request->profile));
	}
	auto_strlist with = { 0 };
	strlist_merge(&with, &request->parts);
	array_each (row, libraries_table()) {
		const struct wanted_library *wanted = request_library(request, row->name);
		if (wanted)
			strlist_addf(&with, "%s@%s", wanted->name, wanted->version.text);
	}
	if (with.count) {
		strlist_add(words, "--with");
		strlist_take(words, strlist_join(&with, ","));
	}
}

char *request_text(const struct request *request)
{
	auto_strlist words = { 0 };
	request_words(request, &words);
	for (size_t i = 0; i < words.count; i++)
		str_replace(&words.items[i], str_shell_quote(words.items[i]));
	return strlist_join(&words, " ");
}

void request_release(struct request *request)
{
	strlist_release(&request->parts);
	strlist_release(&request->optional_parts);
	array_each (wanted, &request->libraries)
		free(wanted->file);
	free(request->libraries.items);
	*request = (struct request){ 0 };
}

bool gcc_major_parse(const char *text, int *major, struct error *err)
{
	*major = str_to_int(text);
	if ((*major >= 4 && *major < 100) || str_eq(text, "auto"))
		return true;
	error_set(err, "'%.60s' is not a major version of gcc", text);
	error_hint(err, "write one number, such as 11");
	return error_as(err, ERROR_USAGE);
}
