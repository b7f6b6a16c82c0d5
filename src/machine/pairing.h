/* pairing.h - choosing the host compiler for a toolkit, and remembering the choice per host. */
#pragma once

#include "base/findings.h"
#include "machine/compilers.h"
#include "select/toolkit.h"

/* All borrowed. */
struct pairing_query {
	const struct settings *settings;
	const struct toolkit *toolkit;
	const struct strlist *env;     /* the user's, with no toolkit active */
	const struct project *project; /* may be NULL */
};

/* All zero is "nothing fits". */
struct pairing {
	struct compiler compiler;
	bool is_default; /* nvcc takes this one without being told */
	bool in_flags;   /* the user's NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS name it */
	bool set_cmake;  /* CUDAHOSTCXX must name it */
	char *wrappers;  /* a directory whose gcc and g++ run it, or NULL */
};
#define auto_pairing CLEANUP(pairing_release) struct pairing

/* The compilers against which nothing is known, best first: the one that was asked for, alone;
 * else the user's -ccbin or NVCC_CCBIN, the default gcc, and the others. With none, the error says
 * what to install. */
bool pairing_candidates(struct compilers *list, const struct pairing_query *query,
                        struct error *err);
void pairing_make(struct pairing *pairing, const struct pairing_query *query,
                  const struct compiler *compiler);

/* The first candidate. Writes nothing. */
bool pairing_first(struct pairing *pairing, const struct pairing_query *query, struct error *err);
/* The stored choice, if it still holds. Starts no process and writes nothing. */
bool pairing_recall(struct pairing *pairing, const struct pairing_query *query);
/* The stored choice, else the first candidate. Writes nothing. */
bool pairing_get(struct pairing *pairing, const struct pairing_query *query, struct error *err);
/* Also makes the wrappers. */
bool pairing_store(struct pairing *pairing, const struct pairing_query *query, struct error *err);
void pairing_release(struct pairing *pairing);

/* The major version of gcc that the project or the settings ask for, or 0. */
int pairing_requested_gcc(const struct pairing_query *query);
/* The major version of gcc to install for this query; 0 if any will do. */
int pairing_wanted_gcc(const struct pairing_query *query);
/* Adds that one and, unless it was asked for, the older ones that would do too. */
void pairing_suitable_gccs(const struct pairing_query *query, struct strlist *majors);
/* How to get that compiler, as a hint. */
char *pairing_advice(const struct pairing_query *query);

/* Adds the command for that which needs no root, if there is one. */
void pairing_remedy(struct finding *finding, const struct pairing_query *query);
