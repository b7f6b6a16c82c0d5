/* examine.h - the findings of `doctor FILE`. */
#pragma once

#include "doctor/loader.h"
#include "doctor/observations.h"

/* Needs only what observe_machine() gives. Worst first. */
void examine(const struct observations *observed, const struct link_map *map, struct findings *out);

/* The code that would run on that GPU: machine code before PTX. NULL if there is none. Borrowed. */
const struct device_code *code_for_gpu(const struct binary *binary, int sm);
/* Those of all its code, machine code first. */
void code_names(const struct binary *binary, struct strlist *names);

/* For a name that cuda_library() knows. `likely_major` is that of the program's CUDA, or 0. */
void cure_missing_library(struct finding *finding, const struct settings *settings,
                          const struct setup *setup, const char *soname, unsigned likely_major);
