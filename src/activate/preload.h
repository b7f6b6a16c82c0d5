/* preload.h - what activation and the library in shims/redirect agree on. */
#pragma once

#define PRELOAD_LIBRARY "libcudaenv-redirect.so"

/* "TOOLKIT:KEPT...". Fixed paths lead to TOOLKIT, unless they lie in it or in one of the others. */
#define REDIRECT_VARIABLE "CUDAENV_REDIRECT"
/* The directory that every link gets as a run path. */
#define RUN_PATH_VARIABLE "CUDAENV_RUN_PATH"

/* A program built with AddressSanitizer otherwise refuses to start under any preloaded library. */
#define ASAN_ALLOWS_PRELOAD "verify_asan_link_order=0"

/* The library's. It makes this process see the real paths. */
void cudaenv_redirect_suspend(void);
