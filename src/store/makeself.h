/* makeself.h - finding the payload of a runfile without running its shell header. */
#pragma once

#include "base/error.h"

/* The header is looked for in this many bytes; it may hold a whole licence text. */
enum {
	MAKESELF_HEADER_LIMIT = 1 << 20
};

/* The offset of the payload, given the start of the file; 0 on an error. */
size_t makeself_payload(const char *start, size_t length, struct error *err);
