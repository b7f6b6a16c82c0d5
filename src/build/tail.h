/* tail.h - the end of a long output, which is where a failure is reported. */
#pragma once

#include "base/text.h"

enum {
	TAIL_LIMIT = 1 << 20
};

/* Reads fd to its end, and keeps at least the last TAIL_LIMIT bytes. False with errno. */
bool tail_read(struct strbuf *tail, int fd);

/* The last TAIL_LIMIT bytes of a stream, in a fixed space that two processes can share. One of them
 * adds, and the other reads. All zero is empty. */
struct tail_ring {
	_Atomic size_t total; /* how many bytes were ever added */
	char bytes[TAIL_LIMIT];
};

void tail_ring_add(struct tail_ring *ring, const char *data, size_t length);
/* Appends what the ring holds, oldest first. */
void tail_ring_read(const struct tail_ring *ring, struct strbuf *tail);
