/* net.h - HTTP transfers that resume, retry a bounded number of times, and trust no server. */
#pragma once

#include "select/settings.h"

#include <stdatomic.h>

enum {
	HTTP_FORBIDDEN = 403
};

struct transfer {
	const char *url;
	/* How much the sink already has; it advances. The sink never sees a byte twice, even from a
	 * server that ignores Range. */
	uint64_t offset;
	uint64_t size;  /* as stated beforehand, or 0 */
	uint64_t limit; /* a longer body is an error */
	bool (*sink)(void *context, const char *data, size_t length, struct error *err);
	void *context;
	bool asks_only;               /* whether the file is there; needs no sink */
	const atomic_bool *cancelled; /* may be NULL */
	long http_status;             /* set to that of the last answer; 0 if there was none */
};

/* The error's kind is ERROR_ABSENT for a missing file, and ERROR_UNREACHABLE when the server or
 * the way to it is at fault. Threads may call this once net_start() has returned. */
bool net_transfer(const struct settings *settings, struct transfer *transfer, struct error *err);
void net_start(void);

/* The text without any user name or password. */
char *net_redact(const char *text);
