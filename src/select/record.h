/* record.h - what a toolkit is: its identity, which its name spells, and the record in its
 * directory. Nothing else takes a name apart, or knows how a record is written. */
#pragma once

#include "base/version.h"
#include "select/catalog.h"
#include "select/component.h"

enum {
	BUILD_TAG_LENGTH = 8,
	LIBRARY_LIMIT = 16,
};

/* BASE[-BUILD][+LIBRARYVERSION...[-BUILD]], as in 12.4.1+cudnn8.9.7 or 12.4.1-3f2a9c1d. A plain
 * value. A build tag appears only where a lock needs other files than the untagged name has. */
struct identity {
	char base[208]; /* the release, or the name of an adopted toolkit */
	char build[BUILD_TAG_LENGTH + 1];
	struct named_library {
		char name[24];
		struct version version; /* unknown if the name leaves it out */
	} items[LIBRARY_LIMIT];
	size_t count;
	char libraries_build[BUILD_TAG_LENGTH + 1];
};

/* What cannot be read as a library is kept as one of no known name. */
struct identity identity_of(const char *name);
char *identity_name(const struct identity *identity);
/* Of the same toolkit with no libraries. */
char *identity_plain_name(const struct identity *identity);
void identity_drop_libraries(struct identity *identity);
void identity_add_library(struct identity *identity, const char *name, struct version version);
/* Unknown if it has no such library. */
struct version identity_library(const struct identity *identity, const char *name);
/* Whether its base is a release that cudaenv installs, and no adopted toolkit. */
bool identity_is_release(const struct identity *identity);
/* Whether they differ in their libraries at most. */
bool identity_same_base(const struct identity *a, const struct identity *b);
/* Fills in the tag that stands for these components. */
void build_tag(char tag[BUILD_TAG_LENGTH + 1], const struct components *components);

enum glibc_fix {
	GLIBC_FIX_UNKNOWN,
	GLIBC_FIX_OFF,
	GLIBC_FIX_UNNEEDED,
	GLIBC_FIX_APPLIED,
};

/* Of a toolkit or a compiler. All zero is empty. */
struct record {
	struct version version;
	enum source_id source;
	char *platform;
	enum profile profile; /* unset unless cudaenv chose the parts */
	struct strlist parts; /* sorted */
	struct components components;
	char *origin; /* the adopted toolkit that this is a view of, or NULL */
	char *path;   /* the adopted toolkit that is used in place, or NULL */
	uint64_t size;
	enum glibc_fix glibc_fix;
	int stand_in; /* the revision of the program at its bin/nvcc; 0 if that is NVIDIA's own */
};
#define auto_record CLEANUP(record_release) struct record

/* `home` is the directory of the toolkit or compiler. */
bool record_read(struct record *record, const char *home, struct error *err);
/* The same for a caller that passes over a tree whose record is missing or damaged. */
bool record_try_read(struct record *record, const char *home);
/* Whether it lists the part, and has its headers. conda brings the runtime of a part alone where
 * another part needs it. */
bool record_has_part(const struct record *record, const char *part);
char *record_text(const struct record *record);
void record_copy(struct record *to, const struct record *from);
void record_release(struct record *record);
