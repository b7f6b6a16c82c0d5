/* digest.h - SHA-256, as 64 lower-case hex digits. */
#pragma once

#include "base/error.h"

struct digest;

struct digest *digest_new(void);
void digest_add(struct digest *digest, const void *data, size_t length);
/* The caller frees the text. Nothing may be added afterwards. */
char *digest_finish(struct digest *digest);
void digest_cleanup(struct digest **digest);
#define auto_digest CLEANUP(digest_cleanup) struct digest

char *digest_text(const char *text);
/* NULL on an error. */
char *digest_file(const char *path, struct error *err);
