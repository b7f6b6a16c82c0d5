/* slurm.h - which of a cluster's nodes are meant, as Slurm's own programs tell. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct slurm_node {
	char *name;
	char *partition; /* one that it belongs to, if srun must be told; else NULL */
	char *outage;    /* why it takes no job, or NULL */
};

struct slurm {
	char *srun;
	struct strlist options; /* the user's, without those that choose nodes */
	bool allocated;         /* the nodes are those of a running job */
	struct slurm_node *items;
	size_t count;
};
#define auto_slurm CLEANUP(slurm_release) struct slurm

/* The nodes that srun's options name, else those of the allocation that we are in, else those of
 * the partition. `options` ends with NULL, or is NULL. To find none is an error. */
bool slurm_open(struct slurm *slurm, char *const *options, struct error *err);
void slurm_release(struct slurm *slurm);

/* Cancels our user's jobs of that name. */
void slurm_cancel(const char *job_name);
/* Such as "gpu[01-16]". The caller frees it. */
char *slurm_hostlist(const struct strlist *names);
