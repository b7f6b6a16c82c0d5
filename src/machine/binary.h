/* binary.h - what an ELF file needs, and which GPU code it holds. The file is read, never loaded.
 */
#pragma once

#include "base/error.h"
#include "base/version.h"

struct device_code {
	bool ptx;
	int sm;
	char suffix;        /* 'a' for that one GPU, 'f' for its family, or 0 */
	struct version isa; /* of PTX */
};

struct binary {
	char *path;
	unsigned machine;
	bool loadable; /* a program or a shared library, and no object file */
	bool has_main; /* known of an object file only */
	struct strlist needed;
	char *soname, *rpath, *runpath; /* may be NULL */
	struct {
		struct device_code *items;
		size_t count;
	} code;                 /* without repeats */
	struct version release; /* of the toolkit that made its first machine code, if that says */
};
#define auto_binary CLEANUP(binary_release) struct binary

/* For 64-bit little-endian files, which are all that CUDA supports. Reading the GPU code touches
 * much of a large library, so it is left out unless asked for. */
bool binary_read(struct binary *binary, const char *path, bool with_code, struct error *err);
/* The same for a file that may well be missing, or of another kind. */
bool binary_try_read(struct binary *binary, const char *path, bool with_code);
void binary_release(struct binary *binary);
