#!/usr/bin/env bash
# On a machine with a GPU of sm_70 or later, with cudaenv on PATH and CUDAENV_MIRROR set: kernels whose
# flags name only old GPUs give wrong numbers as they stand, and right ones when retargeted.
# Usage: retarget.sh RELEASE      one before 13.0 that the mirror has
set -uo pipefail
release=${1:?a release}
: "${CUDAENV_MIRROR:?name a mirror}"
# shellcheck source=tests/gpu/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"

mkdir old && cd old || exit
# __shfl_down exists only for virtual targets before 70.
cat >warp_sum.cu <<'END'
__device__ int warp_sum(int value) {
	for (int distance = 16; distance; distance /= 2) value += __shfl_down(value, distance);
	return value;
}
END
cat >main.cu <<'END'
#include <cstdio>
__device__ int warp_sum(int value);
__global__ void sum_of_squares(int *out) {
	int sum = warp_sum(threadIdx.x * threadIdx.x);
#ifdef __CUDA_ARCH__
	if (threadIdx.x == 0) out[0] = sum, out[1] = __CUDA_ARCH__;
#endif
}
int main() {
	int *out, got[2] = {};
	cudaMalloc(&out, sizeof got);
	cudaMemset(out, 0, sizeof got);
	sum_of_squares<<<1, 32>>>(out);
	cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
	printf("%d %d\n", got[0], got[1]);
}
END
cat >Makefile <<'END'
NVCC = nvcc -w -gencode arch=compute_60,code=sm_60
all: whole linked
whole:
	$(NVCC) -include warp_sum.cu main.cu -o whole
linked:
	$(NVCC) -dc warp_sum.cu main.cu
	$(NVCC) -dlink warp_sum.o main.o -o device.o
	g++ warp_sum.o main.o device.o -L$(CUDA_HOME)/lib64 -lcudart_static -ldl -lrt -pthread -o linked
END

# build KEY...: what cudaenv says goes to the file "said".
build() {
	printf '%s\n' "version = $release" 'profile = minimal' "$@" >.cudaenv
	cudaenv run make -sB 2>&1 | tee said
}

# With the driver's compiler off, only machine code for this GPU can run.
results() {
	echo "$(CUDA_DISABLE_PTX_JIT=1 ./whole), $(CUDA_DISABLE_PTX_JIT=1 ./linked)"
}

build
verify "as it stands, no kernel runs" "$(results)" "0 0, 0 0"
verify "and run says so" "$(grep -c 'cannot run on' said)" 1

build 'retarget = true'
verify "the sum of 32 squares, and the authors' __CUDA_ARCH__" "$(results)" "10416 600, 10416 600"
verify "one line says what was changed" "$(grep -c 'added code for' said)" 1

build 'retarget = only'
verify "the same under only" "$(results)" "10416 600, 10416 600"
if command -v cuobjdump >/dev/null; then
	verify "which leaves one target" "$(cuobjdump -lelf whole | grep -o 'sm_[0-9]*' | sort -u | wc -l)" 1
fi
finish
