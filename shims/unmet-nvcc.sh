#!/bin/sh
# Stands where the system's nvcc would be found while cudaenv's choice cannot be met, so that no build
# takes another toolkit in silence.
printf '%s\n' "${CUDAENV_UNMET:-cudaenv: error: the toolkit that was chosen cannot be used}" >&2
exit 127
