/* diagnose.h - the findings of `doctor`. docs/doctor.md has an entry for each code. */
#pragma once

#include "doctor/observations.h"

/* Applies every rule. Worst first, and otherwise from the driver up to the project. */
void diagnose(const struct observations *observed, struct findings *out);

/* Keeps the order within each severity. */
void findings_sort(struct findings *findings);
/* For a log that speaks of CUDA and shows no cause: adds the errors that diagnose() finds. */
void diagnose_for_log(struct context *context, const struct strbuf *log, struct findings *out);
