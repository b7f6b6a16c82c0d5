/* mend.h - the few files that a toolkit needs changed to work where cudaenv puts it. The changed
 * copy goes into the composed tree; the store and adopted directories are never edited. */
#pragma once

#include "base/version.h"

/* A pkg-config file for a toolkit at `home`. */
char *mend_pkgconfig(const char *text, const char *home, const char *target);

/* An nvcc.profile for the classic layout, for toolkits whose own expects another. */
const char *mend_plain_profile(struct version toolkit);

/* crt/math_functions.h or .hpp, with the functions that newer glibcs also declare made to agree
 * with them, on those glibcs only. NULL if the toolkit needs no such edit. */
char *mend_math_header(const char *text, struct version toolkit);
