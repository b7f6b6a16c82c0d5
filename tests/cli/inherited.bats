#!/usr/bin/env bats
# What conda, a module or an image has exported cannot undo a switch.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_healthy
	pretend_gcc 12
	given 12.4 13.0
	OTHER=$SCRATCH/env/targets/x86_64-linux
	put "$OTHER/include/cuda_runtime.h"
	put "$OTHER/lib/libcudart.so"
	# A gcc 14, which this toolkit rejects.
	program "$SCRATCH/new-c++" 'exec /usr/bin/g++ -U__GNUC__ -D__GNUC__=14 "$@"'
	local limits=$ROOT/versions/12.4.1/include/crt/host_config.h
	rm -f "$limits" && put "$limits" '#if __GNUC__ > 13' '#error -- unsupported GNU version'
}

@test "what leads to another toolkit is led to this one, named, and brought back" {
	export CXXFLAGS="-O2  -isystem $OTHER/include -I$SCRATCH/env/include" LDFLAGS="-L$OTHER/lib -lm" NVCC=$SCRATCH/env/bin/nvcc
	export CUDAARCHS='50-real;75-real;90' TORCH_CUDA_ARCH_LIST='6.1' CUDA_TOOLKIT_ROOT_DIR=$SCRATCH/env CFLAGS=-O3
	local home=$ROOT/versions/13.0.2 before
	expect 0 cudaenv exec --no-check 13.0 sh -c 'echo "$CXXFLAGS|$LDFLAGS|$NVCC|$CUDAARCHS|${TORCH_CUDA_ARCH_LIST-unset}|$CUDA_TOOLKIT_ROOT_DIR|$CFLAGS"'
	same "$out" "-O2  -isystem $home/include -I$SCRATCH/env/include|-L$home/lib64 -lm|$home/bin/nvcc|75-real;90|unset|$home|-O3"
	contains "$err" 'CUDA_TOOLKIT_ROOT_DIR, NVCC, CXXFLAGS, LDFLAGS, CUDAARCHS, TORCH_CUDA_ARCH_LIST'
	before=$(env | sort)
	eval "$(cudaenv env 13.0)"
	eval "$(cudaenv env system)"
	unset CUDAENV_VERSION
	same "$(env | sort)" "$before"
}

@test "an inherited -ccbin stays if it fits or is insisted on, and otherwise goes" {
	flags() { NVCC_PREPEND_FLAGS=$2 cudaenv exec "$1" printenv NVCC_PREPEND_FLAGS 2>/dev/null; }
	same "$(flags 13.0 "-g -ccbin $SCRATCH/new-c++")" "-g -ccbin $SCRATCH/new-c++"
	same "$(flags 12.4 "-g -ccbin $SCRATCH/new-c++")" -g
	same "$(flags 12.4 "-ccbin=$SCRATCH/new-c++ -allow-unsupported-compiler")" "-ccbin=$SCRATCH/new-c++ -allow-unsupported-compiler"
	lacks "$(cat "$ROOT"/env/*.sh "$ROOT"/hosts/*/*/compiler.sh)" new-c++
}

@test "a verdict reached under such a variable names it, and stands for no other shell" {
	FAKE_NVCC_ERROR='error: odd' CPATH=/odd expect 3 cudaenv check 12.4
	contains "$out$err" CPATH
	expect 0 cudaenv versions
	lacks "$out" failed
	expect 0 cudaenv exec 12.4 true
	lacks "$err" failed
	CPATH=/odd expect 0 cudaenv exec 12.4 true
	contains "$err" 'failed validation'
}

@test "doctor names one that came after the switch" {
	activate 12.4
	export CUDAARCHS='35;80'
	finds warning:inherited-variable
	cured
	same "$CUDAARCHS" 80
}

@test "a PyTorch extension gets CC and CXX where they do not fit" {
	put setup.py 'from torch.utils.cpp_extension import CUDAExtension'
	project . 12.4
	expect 0 cudaenv run sh -c 'echo "${CC-unset}"'
	same "$out" unset
	export CC=$SCRATCH/new-c++
	expect 0 cudaenv run printenv CC
	same "$out" "$SCRATCH/pretend/gcc"
	eval "$(cudaenv env)"
	finds warning:host-compiler
	contains "$message" 'from CC'
	cured
	eval "$(cudaenv env system)"
	unset CUDAENV_VERSION
	rm .cudaenv
	expect 0 cudaenv local 12.4
	contains "$(<.cudaenv)" 'export_cc = true'
}

@test "validation fails if nvcc is set up for another compiler than the chosen one" {
	hide_programs 'clang*' 'g++-*'
	pretend_gcc 12
	FAKE_GNU_VERSION=990100 expect 3 cudaenv check 12.4
	contains "$out$err" 'set up for gcc 99'
	FAKE_GNU_VERSION=120100 expect 0 cudaenv check 12.4
}

@test "before 11.5, nvcc starts with its compiler first on PATH" {
	own_mirror
	python3 "$LIB/fake_mirror.py" release "$CUDAENV_MIRROR" 11.4.4
	program "$SCRATCH/bin/g++-9" 'exec /usr/bin/g++ -U__GNUC__ -D__GNUC__=9 "$@"'
	export PATH=$PATH:$SCRATCH/bin CUDAENV_GCC=9
	expect 0 cudaenv install 11.4 --profile minimal
	contains "$(cudaenv exec 11.4 nvcc --show)" "PATH=$ROOT/compilers/wrappers/"
	expect 0 cudaenv verify 11.4
}
