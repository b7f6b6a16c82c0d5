/* verdict.h - the outcome of validating a toolkit, and what each host remembers of it. */
#pragma once

#include "activate/activate.h"
#include "machine/driver.h"

enum verdict_kind {
	VERDICT_FAILED,
	VERDICT_COMPILED, /* compiles and links, but there is no GPU to run on */
	VERDICT_RAN,      /* right numbers on every visible GPU */
};

struct gpu_result {
	bool native; /* machine code for this GPU gave the right numbers */
	bool ptx;    /* so did PTX, compiled by the driver */
};

struct verdict {
	enum verdict_kind kind;
	const char *stage; /* the one that failed, or NULL */
	char *evidence;    /* the failing tool's own first error, or NULL */
	struct findings findings;

	/* As far as validation came. */
	struct pairing pairing;
	struct driver driver;
	struct gpu_result *results; /* one for each of the driver's GPUs */
	struct version nvcc, header, runtime;
	char *runtime_library;
	char *targets; /* the sm numbers that nvcc can compile for, blank-separated */
};
#define auto_verdict CLEANUP(verdict_release) struct verdict

/* The test program as a twin of the toolkit has compiled it. All zero is "none". */
struct precompiled {
	struct strbuf object;
	struct strbuf conditions; /* the host compiler and the GPUs that it was compiled for */
};

/* A toolkit in the circumstances that it will be used in. All borrowed. */
struct toolkit_use {
	const struct settings *settings;
	const struct toolkit *toolkit;
	const struct project *project;         /* may be NULL */
	const struct strlist *base;            /* the user's environment, with no toolkit active */
	const struct precompiled *precompiled; /* may be NULL */
};

struct pairing_query use_pairing_query(const struct toolkit_use *use);
/* Adds the names of the user's variables that bear on every compilation. */
void use_variables(const struct toolkit_use *use, struct strlist *found);
/* Adds text that changes with those. */
void use_stamp_variables(struct strbuf *buf, const struct toolkit_use *use);
/* Adds text that changes with the toolkit, the host compiler, glibc or nvcc's extra flags. */
void use_stamp(struct strbuf *buf, const struct toolkit_use *use, const struct pairing *pairing);

/* Marks it failed at that stage, with this finding as the cause. The result is borrowed. */
struct finding *verdict_fail(struct verdict *verdict, const char *stage, const char *code,
                             const char *format, ...) PRINTF_LIKE(4, 5);
/* Warns about each of the project's architectures that the toolkit cannot compile for. */
void verdict_check_arch(struct verdict *verdict, const struct toolkit_use *use);
/* Whether the kernel compiled and linked, and then could not be run. */
bool verdict_failed_after_compiling(const struct verdict *verdict);
const char *verdict_name(enum verdict_kind kind);
void verdict_release(struct verdict *verdict);

bool verdict_store(const struct verdict *verdict, const struct toolkit_use *use, struct error *err);
/* The kind, the cause of a failure, the targets, the GPUs and the pairing, if this host has met
 * exactly these circumstances. Starts no process, takes no lock and writes nothing. */
bool verdict_recall(struct verdict *verdict, const struct toolkit_use *use);
/* The GPUs and the driver's CUDA at this host's last validation of the toolkit, if there was one.
 */
void verdict_last_driver(struct driver *driver, const char *root, const char *toolkit);
/* The name of the verdict that this host last gave the toolkit, or NULL. Borrowed. */
const char *verdict_last(const char *root, const char *toolkit);
