/* driver.h - the NVIDIA driver and the GPUs that it shows. */
#pragma once

#include "base/findings.h"
#include "base/version.h"

struct gpu {
	char *name;
	int sm; /* 90 for compute capability 9.0 */
};

enum driver_state {
	DRIVER_ABSENT,
	DRIVER_NO_GPU,
	DRIVER_READY, /* with at least one GPU */
	DRIVER_BROKEN,
};

struct driver {
	enum driver_state state;
	char *library;       /* the libcuda.so.1 that was loaded, or NULL */
	char *release;       /* such as "580.65.06", or NULL */
	struct version cuda; /* the newest CUDA that it supports in full */
	int code;            /* its own error number */
	char *trouble;       /* why it could not be asked, or NULL */
	struct {
		struct gpu *items;
		size_t count;
	} gpus;
};
#define auto_driver CLEANUP(driver_release) struct driver

/* Asks in a child process with that environment and a time limit. */
void driver_probe(struct driver *driver, const struct strlist *env);
/* Copies the GPUs and the CUDA that it supports. `to` is empty. */
void driver_copy_gpus(struct driver *to, const struct driver *from);
void driver_release(struct driver *driver);

/* Says why the driver is not ready, if it is not. */
void driver_findings(const struct driver *driver, const struct strlist *env, struct findings *out);

/* Says so, and returns true, if this is WSL and programs do not get the driver of Windows. That is
 * then the cause of whatever driver_findings() would say. */
bool driver_wsl_finding(const struct driver *driver, const struct strlist *env,
                        const char *system_root, struct findings *out);

/* If dir is on LD_LIBRARY_PATH, the fix becomes the shell command that takes it off. */
void fix_by_library_path(struct finding *finding, const struct strlist *env, const char *dir);

/* Adds text that changes with the driver and the visible GPUs, without loading the driver. */
void driver_stamp(struct strbuf *buf, const struct strlist *env);

/* The version of the kernel's half of the driver, or NULL. */
char *driver_kernel_release(void);

/* CUDA's way of writing 12.4 as 12040. */
struct version cuda_version_of(int number);
