/* request.h - what someone wants of a toolkit: a version, a profile, parts, libraries and a host
 * compiler. */
#pragma once

#include "base/version.h"
#include "select/catalog.h"

struct wanted_library {
	const char *name; /* from the catalog */
	struct spec version;
	char *file; /* an archive that the user downloaded, or NULL */
};

/* All zero asks for nothing. */
struct request {
	struct spec version;
	enum profile profile;
	struct strlist parts;          /* sorted */
	struct strlist optional_parts; /* parts to fetch too, if the source has them; no toolkit is
	                         refused for lack of one */
	struct {
		struct wanted_library *items;
		size_t count;
	} libraries;
	int gcc;      /* the host compiler's major version; 0 leaves the choice to cudaenv */
	bool own_gcc; /* cudaenv is to install it, whatever the machine has */
};
#define auto_request CLEANUP(request_release) struct request

bool request_set_profile(struct request *request, const char *word, struct error *err);
/* Takes a part's name or its key in a manifest. A name that the catalog lacks is kept, since a
 * newer release may have it. */
bool request_add_part(struct request *request, const char *word, struct error *err);
/* library is in the catalog. Replaces an earlier wish for it. The result is borrowed. */
struct wanted_library *request_add_library(struct request *request, const char *library,
                                           const char *version, struct error *err);
/* The same for a version that is known to be valid. */
struct wanted_library *request_put_library(struct request *request, const char *library,
                                           struct spec version);
const struct wanted_library *request_library(const struct request *request, const char *library);

/* Whether it wants that part of the catalog installed. The driver's never are. */
bool request_wants(const struct request *request, const struct part *part);

/* The same by name, also for a library, and for a part that the catalog lacks. */
bool request_wants_part(const struct request *request, const char *name);
/* Adds the parts that its parts and libraries need in that release. */
void request_implied(const struct request *request, struct version release, struct strlist *parts);

/* Adds what other asks for, which wins where both say something. */
void request_merge(struct request *request, const struct request *other);

/* As arguments of 'cudaenv install', in a standard order: "12.4 --with cupti,cudnn@8.9".
 * The compiler is left out: asking for one there means asking for cudaenv's own. */
char *request_text(const struct request *request);
/* The same as words, which are not quoted. */
void request_words(const struct request *request, struct strlist *words);
void request_release(struct request *request);

/* Reads the major version of a gcc. */
bool gcc_major_parse(const char *text, int *major, struct error *err);
