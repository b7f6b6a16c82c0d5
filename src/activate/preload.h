/* preload.h - what activation and the library in shims/redirect agree on. */
#pragma once

#define PRELOAD_LIBRARY "libcudaenv-redirect.so"

/* "TOOLKIT:KEPT...". Fixed paths lead to TOOLKIT, unless they lie in it or in one of the others. */
#define REDIRECT_VARIABLE "CUDAENV_REDIRECT"
/* The library sets it for a child whose working directory was reached by a fixed path. */
#define ENTERED_VARIABLE "CUDAENV_REDIRECT_ENTERED"
/* The directory that every link gets as a run path. */
#define RUN_PATH_VARIABLE "CUDAENV_RUN_PATH"

/* A program built with AddressSanitizer otherwise refuses to start under any preloaded library. */
#define ASAN_ALLOWS_PRELOAD "verify_asan_link_order=0"

/* The library's. It makes this process see the real paths. */
void cudaenv_redirect_suspend(void);

/* The rest is activation's. The caller frees each result. */
struct project;
struct settings;
struct toolkit;

/* The library's path. */
char *preload_library(const struct settings *settings);
/* The value of REDIRECT_VARIABLE. `home` is the toolkit's directory, or its front. */
char *preload_rule(const char *home, const struct toolkit *toolkit, const struct settings *settings,
                   const struct project *project);
