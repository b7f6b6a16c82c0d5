/* policy.h - what retargeting needs to know of the project, the toolkit and the machine. Activation
 * hands it to the stand-in at bin/nvcc in two variables, so that a call reads no file. */
#pragma once

#include "base/environ.h"
#include "machine/driver.h"
#include "machine/gpu_code.h"
#include "select/toolkit.h"

/* Such as "mode=true;for=1f2e...;release=12.8.1;targets=50,52;gpus=89;arch=;ptx=yes". A toolkit
 * keeps the stand-in that it was laid out with, so fields may be added, and never change. */
#define POLICY_VARIABLE "CUDAENV_RETARGET"
#define POLICY_COMPILER_VARIABLE "CUDAENV_RETARGET_CCBIN"

/* Numbers such as 89, in rising order and each once. */
struct sm_list {
	int *items;
	size_t count;
};
void sm_list_add(struct sm_list *list, int sm);
bool sm_list_has(const struct sm_list *list, int sm);
char *sm_list_text(const struct sm_list *list);
void sm_list_parse(struct sm_list *list, const char *text);
void sm_list_release(struct sm_list *list);
#define auto_sm_list CLEANUP(sm_list_release) struct sm_list

struct policy {
	enum retarget mode;
	struct version release;
	struct sm_list targets; /* that the toolkit has; none if that is unknown */
	struct sm_list gpus;    /* the wanted ones: those of `arch`, or else this machine's */
	struct strlist arch;    /* as the project has it, but with numbers for "native" */
	bool ptx_runs;          /* the driver is not known to be too old for the toolkit's PTX */
	char *compiler;         /* the chosen host compiler, or NULL */
};
#define auto_policy CLEANUP(policy_release) struct policy
void policy_release(struct policy *policy);

/* `targets` are those that nvcc has listed, blank-separated; with none, the table's serve.
 * `compiler` may be NULL. */
void policy_make(struct policy *policy, const struct project *project,
                 const struct toolkit *toolkit, const char *targets, const struct driver *driver,
                 const char *compiler);

bool policy_retargets(const struct policy *policy);
bool policy_toolkit_has(const struct policy *policy, struct gpu_code code);
/* What nvcc builds for when it is given no target. */
int policy_default_target(const struct policy *policy);

/* The part that decides what a call becomes, for a cache's key. */
char *policy_text(const struct policy *policy);
/* The value of POLICY_VARIABLE for the stand-in in that toolkit's directory. */
char *policy_variable(const struct policy *policy, const char *home);
/* False if there is none, or it is for another toolkit. */
bool policy_read(struct policy *policy, const struct strlist *env, const char *home);
