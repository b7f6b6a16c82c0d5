/* compare_report.h - the tables and the JSON of `compare`. */
#pragma once

#include "compare/trial.h"

void report_command(const struct trials *trials, char *const *words, bool json);
/* `not_run` says why no program was run; NULL if they were. */
void report_source(const struct trials *trials, const char *source, const char *not_run, bool json);

/* Whether all that ran printed the same: 1 or 0, or -1 if that cannot be told. */
int outputs_agree(const struct trials *trials);
