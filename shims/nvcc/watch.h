/* watch.h - starting NVIDIA's nvcc: in our place, or as a child whose outcome is recorded. */
#pragma once

#include "nvcc/journal.h"

struct real_nvcc {
	char *program;
	struct strlist argv, env;
};
#define auto_real_nvcc CLEANUP(real_nvcc_release) struct real_nvcc
void real_nvcc_release(struct real_nvcc *real);

/* Returns on failure only, with the status for that. */
int become_nvcc(const struct real_nvcc *real);

/* Completes the record, and appends it to the journal. Returns nvcc's status, or dies by the signal
 * that nvcc died by. */
int watch_nvcc(const struct real_nvcc *real, struct recorded_call *record, int journal);
