#!/usr/bin/env bats
# doctor, recommend and compare with real compilers. The driver is a stand-in, so no kernel runs.

load ../lib/common
load ../lib/advice

setup_file() {
	enter_scratch "$BATS_FILE_TMPDIR"
	export CUDAENV_ROOT=$SCRATCH/root
	has_real_mirror || return 0
	CUDAENV_MIRROR=$TEST_CACHE/mirror given 11.8 12.8 13.0
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	use_real_mirror
	fake_driver 13000 90:H100 580.65.06
	cat >k.cu <<-'EOF'
		#include <cstdio>
		template <int N> __global__ void reverse(float *p)
		{
			__shared__ float tile[N];
			tile[threadIdx.x] = p[threadIdx.x];
			__syncthreads();
			p[threadIdx.x] = tile[N - 1 - threadIdx.x];
		}
		template __global__ void reverse<64>(float *);
		extern "C" __global__ void crowded(float *p, int n)
		{
			float v[60];
			p += threadIdx.x; // or the values fit the uniform registers
		#pragma unroll
			for (int i = 0; i < 60; i++) v[i] = p[i];
			while (n--)
		#pragma unroll
				for (int i = 0; i < 60; i++) v[i] = v[i] * v[(i + 7) % 60] + 1;
		#pragma unroll
			for (int i = 0; i < 60; i++) p[i] = v[i];
		}
		#ifndef SAY
		#define SAY 0
		#endif
		int main() { printf("%d\n", SAY); }
	EOF
}

use() {
	project . "$1"
	eval "$(cudaenv env 2>/dev/null)"
}

@test "doctor is quiet on each real toolkit, and asks it for its targets" {
	local version
	for version in 11.8 12.8 13.0; do
		use $version
		quiet
	done
	FAKE_GPUS=70:V100 finds error:gpu-too-old
	use 11.8
	FAKE_GPUS="120:RTX 5090" finds error:gpu-too-new
}

@test "NVIDIA's own stub is named" {
	use 12.8
	mkdir "$SCRATCH/lib"
	cp "$CUDA_HOME/lib64/stubs/libcuda.so" "$SCRATCH/lib/libcuda.so.1"
	export LD_LIBRARY_PATH=$SCRATCH/lib:$LD_LIBRARY_PATH
	finds error:stub-on-library-path
	cured
}

@test "where doctor finds a fault nvcc fails, and the fix cures both" {
	export PATH=$CUDAENV_ROOT/versions/11.8.0/bin:$PATH
	(($(gcc -dumpversion) > 11)) || skip "the default gcc suits CUDA 11.8"
	need g++-11
	finds error:host-compiler
	expect 1 nvcc -c k.cu
	cured
	export TMPDIR=$SCRATCH/gone
	finds error:tmpdir-unusable
	expect 1 nvcc -c k.cu
	cured
	expect 0 nvcc -c k.cu
}

@test "glibc-headers tells mended headers from NVIDIA's own" {
	put "$SCRATCH/glibc/features.h" '#include_next <features.h>' '#undef __GLIBC_MINOR__' '#define __GLIBC_MINOR__ 41'
	export CPATH=$SCRATCH/glibc
	use 12.8
	quiet
	export CUDAENV_ROOT=$SCRATCH/unmended CUDAENV_GLIBC_FIX=off
	given 13.0
	use 13.0
	quiet
	sed -i s/41/42/ "$SCRATCH/glibc/features.h"
	finds error:glibc-headers
	contains "$message" "rsqrt()"
	remedy="LD_LIBRARY_PATH= $remedy" # The stand-in driver would fail its validation.
	cured
}

@test "doctor FILE reads what each nvcc writes" {
	local pair
	for pair in 11.8:11040 12.8:12060 13.0:12090; do
		cudaenv exec --no-check "${pair%:*}" nvcc -arch=sm_80 -cudart shared k.cu -o app
		use "${pair%:*}"
		quiet app
		same "$(json "*j['code'][0]['targets'], *j['code'][0]['for_gpus']")" "sm_80 compute_80 compute_80"
		same "$(json "j['libraries'][0]['path']")" "$(ldd app | awk '/libcudart/ { print $3 }')"
		FAKE_GPUS=75:T4 finds error:no-code-for-gpu app
		FAKE_CUDA=${pair#*:} expect 1 cudaenv doctor app
		[[ $pair == 13* ]] || contains "$out" "only PTX from CUDA ${pair%:*},"
	done
	contains "$out" "[driver-too-old]"
	nvcc -shared -Xcompiler -fPIC -gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100f,code=sm_100f k.cu -o k.so
	FAKE_GPUS=90:H100,103:B300 quiet k.so
	same "$(json "*j['code'][0]['for_gpus']")" "sm_90a sm_100f"
	use 12.8
	finds "error:library-missing warning:other-release" app
	eval "$fix"
	finds warning:other-release app
}

@test "real CMake and Meson trees go stale, and the fixes renew them" {
	need cmake meson ninja
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.18)' 'project(demo CUDA)'
	put meson.build "project('demo', 'cuda')"
	export CUDAARCHS=80
	use 13.0
	expect 0 cmake -S . -B by-cmake
	expect 0 meson setup by-meson
	quiet
	expect 0 cudaenv local 12.8 --no-check
	contains "$err" "by-cmake/CMakeCache.txt was configured for CUDA 13.0"
	use 12.8
	finds "warning:stale-build-tree warning:stale-build-tree"
	remedy=$(json "' && '.join(f['fix'] for f in j['findings'])")
	cured
}

@test "auto takes the real toolkit that the pinned PyTorch is built for" {
	put requirements.txt torch==2.1.2+cu118
	put extension.cpp '#include <torch/extension.h>'
	expect 0 cudaenv local auto --no-check
	expect 0 cudaenv exec --no-check nvcc --version
	contains "$out" "release 11.8"
}

@test "compare runs a real build under each toolkit" {
	expect 1 cudaenv compare --no-check --json -- nvcc -arch=sm_70 -c k.cu
	same "$(json "*((r['toolkit'], r['status']) for r in j['results'])")" "('11.8.0', 0) ('12.8.1', 0) ('13.0.2', 1)"
	contains "$(<"$(json "j['results'][2]['log']")")" "Unsupported gpu architecture"
}

@test "compare reads what each ptxas reports, and races the host programs" {
	expect 0 cudaenv compare --no-check k.cu --repeat 2 --json -- -maxrregcount=32
	same "$(json "{(k['name'], k['arch'], k['shared'], k['spill_stores'] > 0, k['stack'] > 0) for r in j['results'] for k in r['kernels']} == \
		{('reverse<64>(float*)', 'sm_90', 256, False, False), ('crowded', 'sm_90', 0, True, True)}")" True
	same "$(json "*(max(k['registers'] for k in r['kernels']) for r in j['results']), j['outputs_agree']")" "32 32 32 True"
	expect 1 cudaenv compare --no-check 12.8 13.0 k.cu --repeat 1 -- -DSAY=CUDART_VERSION
	contains "$out" "the outputs differ"
}
