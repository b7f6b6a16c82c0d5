/* xz.h - decoding xz with threads where a stream's blocks allow, within one memory budget that
 * all decoders of the process share. */
#pragma once

#include "store/tree.h"

struct xz;

/* `sharers` is how many decoders run at once. Reading may wait for another to finish. */
struct xz *xz_new(struct input packed, int threads, int sharers);
/* An input's read function, with the decoder as its context. */
ssize_t xz_read(void *context, void *buffer, size_t size, struct error *err);
void xz_cleanup(struct xz **xz);
#define auto_xz CLEANUP(xz_cleanup) struct xz
