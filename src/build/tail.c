#include "build/tail.h"

#include <sys/param.h>
#include <unistd.h>

bool tail_read(struct strbuf *tail, int fd)
{
	char chunk[65536];
	ssize_t got;
	while ((got = read(fd, chunk, sizeof(chunk))) > 0) {
		if (tail->length + (size_t)got > (size_t)2 * TAIL_LIMIT) {
			memmove(tail->data, tail->data + tail->length - TAIL_LIMIT, TAIL_LIMIT);
			tail->length = TAIL_LIMIT;
		}
		strbuf_add(tail, chunk, (size_t)got);
	}
	return got == 0;
}

void tail_ring_add(struct tail_ring *ring, const char *data, size_t length)
{
	while (length) {
		size_t at = ring->total % TAIL_LIMIT;
		size_t piece = MIN(length, TAIL_LIMIT - at);
		memcpy(ring->bytes + at, data, piece);
		ring->total += piece;
		data += piece;
		length -= piece;
	}
}

void tail_ring_read(const struct tail_ring *ring, struct strbuf *tail)
{
	size_t total = ring->total;
	size_t at = total % TAIL_LIMIT;
	if (total >= TAIL_LIMIT)
		strbuf_add(tail, ring->bytes + at, TAIL_LIMIT - at);
	strbuf_add(tail, ring->bytes, at);
}
