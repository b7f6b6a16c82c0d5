/* gpu_code.h - the kinds of GPU code, by nvcc's names for them, and which GPUs run each. */
#pragma once

#include "base/text.h"

enum code_kind {
	CODE_MACHINE, /* sm_N */
	CODE_PTX,     /* compute_N, which the driver compiles when a program starts */
	CODE_LTO,     /* lto_N, which a link compiles */
};

struct gpu_code {
	enum code_kind kind;
	int sm;
	char suffix; /* 'a' for that one GPU, 'f' for its family, or 0 */
};

/* Reads a whole name, such as "sm_90a". */
bool gpu_code_parse(const char *name, struct gpu_code *code);
/* The caller frees it. */
char *gpu_code_name(struct gpu_code code);
bool gpu_code_equal(struct gpu_code a, struct gpu_code b);

/* Whether that GPU can run it, once the driver or a link has compiled what is not machine code. */
bool gpu_code_runs_on(struct gpu_code code, int sm);
/* Whether a GPU that can run both takes a rather than b: machine code first, then the newest. */
bool gpu_code_preferred(struct gpu_code a, struct gpu_code b);
