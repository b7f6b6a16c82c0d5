/* unpack.h - filling a tree from a tar archive (plain, xz, gzip, zstd or bzip2) or from a runfile.
 *
 * Refused: absolute names, "..", links that lead out, devices, FIFOs, a name that occurs twice,
 * and anything past the limits in docs/storage.md. Owners and special mode bits are dropped. */
#pragma once

#include "store/tree.h"

struct unpacking {
	struct tree *tree;
	uint64_t packed_size; /* 0 if unknown */
	int threads, sharers; /* for xz_new() */
};

/* The archive's one top directory is dropped. */
bool unpack_archive(const struct unpacking *how, struct input input, struct error *err);

/* Keeps the toolkit alone, as GROUP/PATH: no driver, samples or installer. Nothing is run. */
bool unpack_runfile(const struct unpacking *how, struct input input, struct error *err);
