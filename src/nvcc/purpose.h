/* purpose.h - whether a call of nvcc builds something, or only asks what nvcc can do. */
#pragma once

#include "nvcc/call.h"

enum purpose {
	PURPOSE_BUILD,
	/* A build tool tries whether the compiler works with the project's own flags. What nvcc
	 * would refuse is mended, or the build could not be configured. Nothing is added, since the
	 * tool keeps what it sees. */
	PURPOSE_TRIAL,
	/* The answer must be nvcc's own. */
	PURPOSE_QUESTION,
};

/* `directory` is where the call runs. */
enum purpose purpose_of(const struct nvcc_call *call, const char *directory);
