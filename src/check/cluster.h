/* cluster.h - validating a toolkit on every node of a cluster.
 *
 * Each node gets an srun of its own, so that one that is busy or hangs costs only its own answer.
 */
#pragma once

#include "check/slurm.h"

#include <jansson.h>

/* Worst first. */
enum outcome {
	OUTCOME_FAILED,
	OUTCOME_DOWN,   /* Slurm gives it no jobs */
	OUTCOME_SILENT, /* it did not answer in time */
	OUTCOME_BUSY,   /* other jobs hold it */
	OUTCOME_ERROR,  /* srun refused, or cudaenv could not check there */
	OUTCOME_COMPILED,
	OUTCOME_RAN,
};

struct answer {
	char *node;
	enum outcome outcome;
	char *gpus;     /* such as "4 x H100 (sm_90)"; NULL if it did not say */
	char *driver;   /* likewise */
	char *detail;   /* why the outcome is not better, or NULL */
	json_t *report; /* what 'check --json' printed there, or NULL */
};

struct node_answers {
	struct answer *items;
	size_t count;
};
#define auto_node_answers CLEANUP(node_answers_release) struct node_answers

/* `command` prints what 'check --json' does. A node has `seconds` to start it, and ten times as
 * long to finish. */
void cluster_check(struct node_answers *answers, const struct slurm *slurm,
                   const struct strlist *command, int seconds);
void node_answers_release(struct node_answers *answers);

const char *outcome_name(enum outcome outcome);
