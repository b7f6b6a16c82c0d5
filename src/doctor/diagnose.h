/* diagnose.h - the findings of `doctor`. docs/doctor.md has an entry for each code. */
#pragma once

#include "doctor/observations.h"

/* Applies every rule. Worst first, and otherwise from the driver up to the project. */
void diagnose(const struct observations *observed, struct findings *out);

/* Keeps the order within each severity. */
void findings_sort(struct findings *findings);
