/* replay.h - a call of nvcc in the form in which it can be tried again, with no harm to the build.
 */
#pragma once

#include "nvcc/call.h"

/* The C++ files that nvcc hands to the host compiler. */
#define HOST_SOURCES "*.cpp *.cc *.cxx"

/* Adds arguments that compile or preprocess the call's CUDA sources, and name no output and no
 * host compiler. Options files are spelt out. Adds none for a call that has no such source. */
void replay_arguments(const struct nvcc_call *call, struct strlist *arguments);
