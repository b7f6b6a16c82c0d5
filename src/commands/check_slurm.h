/* check_slurm.h - 'check --slurm', for check.c. */
#pragma once

#include "commands/command.h"

/* Checks the toolkit of that name on each node, and prints the nodes in groups. */
enum status check_slurm(const struct invocation *call, const char *toolkit, struct error *err);
