/* call.h - one call of nvcc as a type: its command line, the options files that it names and the
 * two flag variables. Options can be taken out and added, and the call written again. */
#pragma once

#include "base/environ.h"

#define PREPEND_VARIABLE "NVCC_PREPEND_FLAGS"
#define APPEND_VARIABLE "NVCC_APPEND_FLAGS"

enum option_kind {
	OPTION_OTHER,
	OPTION_INPUT, /* a file to compile or link */
	OPTION_ARCH,
	OPTION_CODE,
	OPTION_GENCODE,
	OPTION_CCBIN,
};

struct nvcc_option {
	enum option_kind kind;
	struct strlist words; /* one or two, as they were spelt */
	const char *value;    /* within those; NULL for a flag */
	size_t origin;
	bool removed;
};

/* What options came from: one option of the command line, which may name files of further ones; or
 * a whole variable. An origin is passed on as it was, unless it has lost an option. */
struct nvcc_origin {
	const char *variable; /* NULL for the command line */
	struct strlist words;
};

/* How far nvcc is to go. */
enum nvcc_phase {
	PHASE_LINK,
	PHASE_DEVICE_LINK,
	PHASE_COMPILE,    /* to an object, an archive or a fat binary */
	PHASE_ONE_TARGET, /* -ptx, -cubin and the like, whose file is named after its target */
	PHASE_PREPROCESS, /* -E and -M */
	PHASE_QUESTION,   /* --version, --help and the lists of targets */
};

struct nvcc_call {
	struct {
		struct nvcc_option *items;
		size_t count;
	} options; /* in the order in which nvcc reads them */
	struct {
		struct nvcc_origin *items;
		size_t count;
	} origins;
	struct strlist added; /* words for the end of the command line */

	enum nvcc_phase phase;
	const char *output; /* of -o, or NULL */
	bool is_dry_run, runs_program, has_lto;
	bool all_inputs_are_cuda; /* -x cu */
	bool allows_any_compiler;
};
#define auto_nvcc_call CLEANUP(nvcc_call_release) struct nvcc_call
void nvcc_call_release(struct nvcc_call *call);

/* `arguments` follow the program's name. `env` is NULL for an nvcc that reads no flag variable.
 * False for a call that cannot be understood, which nvcc should then get as it is. */
bool nvcc_call_parse(struct nvcc_call *call, char *const *arguments, const struct strlist *env);

/* The last option of that kind, which is the one that counts for -arch and -ccbin; or NULL. */
const struct nvcc_option *nvcc_call_last(const struct nvcc_call *call, enum option_kind kind);
/* Adds the inputs that are compiled as CUDA. */
void nvcc_call_sources(const struct nvcc_call *call, struct strlist *sources);
void nvcc_call_remove_all(struct nvcc_call *call, enum option_kind kind);

/* Adds the arguments of the call as it is now. A variable that has lost an option is unset, and the
 * rest of it is among the arguments. */
void nvcc_call_write(const struct nvcc_call *call, struct strlist *arguments, struct strlist *env);
