#!/usr/bin/env bats
# Users' own builds, with real toolkits: run, redirect, run_path and failures.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice
load ../lib/real

setup_file() {
	install_for_file 12.8.1 13.0.2
}

setup() {
	enter_shared_root
	export CUDAENV_SOURCES=nvidia
	write_program
}

@test "a fresh clone builds with run, and --fix gets a wrong pin to" {
	need make
	put Makefile 'main: main.cu' $'\t/usr/local/cuda/bin/nvcc -arch=sm_61 -I/usr/local/cuda/include main.cu -o main'
	expect 0 cudaenv run make
	same "$(./main)" '12.8 12.8'
	rm main
	project . 13 'profile = minimal' 'redirect = true'
	expect 2 cudaenv run make
	contains "$err" 'the build asks for sm_61, which 13.0 dropped'
	expect 0 sh -c 'cudaenv run --fix make >&2'
	same "$(./main)" '12.8 12.8'
}

@test "under 13, host code finds Thrust, and CMake finds CCCL" {
	need cmake
	project . 13.0
	put host.cpp '#include <thrust/version.h>' '#include <cub/version.cuh>' 'static_assert(THRUST_MAJOR_VERSION == 3);'
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.21)' 'project(a CXX)' 'find_package(CCCL 3 REQUIRED COMPONENTS libcudacxx)'
	expect 0 cudaenv run sh -c 'g++ -I"$CUDA_HOME/include" -fsyntax-only host.cpp && cmake -Bc'
	expect 0 sh -c '. "$0" && g++ -fsyntax-only host.cpp && cmake -Bd' "$ROOT/env/13.0.2.sh"
}

# fails_with TEXT COMMAND...
fails_with() {
	cudaenv run "${@:2}" >log 2>&1 && fail "it built: ${*:2}"
	contains "$(grep '^cudaenv: error' log)" "$1"
}

@test "what the real tools print is understood" {
	need cmake
	project . 13.0
	put a.cu 'texture<float> t;'
	fails_with 'which 12.0 removed' nvcc -c a.cu
	put a.cu 'int f(cudaDeviceProp p) { return p.clockRate; }'
	fails_with 'cudaDeviceProp.clockRate' nvcc -c a.cu
	put a.cu '#include <cuda.h>' 'int f(CUcontext *c) { return cuCtxCreate(c, 0, 0); }'
	cp a.cu a.cpp
	fails_with 'cuCtxCreate' sh -c 'g++ -I"$CUDA_HOME/include" -c a.cpp'
	put a.cu '#include <thrust/sort.h>'
	fails_with 'before C++17' nvcc -std=c++14 -c a.cu
	put a.cu '#include <cusparse.h>'
	fails_with cuSPARSE nvcc -Xcompiler -fdiagnostics-color -c a.cu
	fails_with cuFFT nvcc main.cu -lcufft
	fails_with "another toolkit's headers" nvcc "-I$ROOT/versions/12.8.1/include" -c main.cu
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)' 'project(a CXX)' 'find_package(CUDAToolkit ${V} REQUIRED)' \
		'add_executable(a a.cpp)' 'target_link_libraries(a CUDA::nppc)'
	fails_with NPP cmake -Bc
	fails_with '>=13.1' cmake -Bc -DV=13.1
	put a.cu 'int f() { return mine; }'
	expect 2 cudaenv run sh -c 'nvcc -c a.cu || exit 2'
	lacks "$err" cudaenv:
}

@test "doctor says when a program was built with another release than the project's" {
	local built pinned
	for built in 12.8 13.0; do
		expect 0 cudaenv exec $built nvcc -gencode arch=compute_80,code=sm_80 main.cu -o main
		for pinned in 12.8 13.0; do
			project . $pinned
			expect 0 cudaenv doctor main
			if [[ $built == "$pinned" ]]; then lacks "$out" other-release; else contains "$out" "built with CUDA $built"; fi
		done
	done
}

@test "under 13, a CMake tree that names include/cccl also builds without cudaenv" {
	need cmake make
	put a.cpp '#include <thrust/version.h>' 'int main() {}'
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.18)' 'project(a CXX)' 'add_executable(a a.cpp)' \
		'target_include_directories(a SYSTEM PRIVATE $ENV{CUDA_HOME}/include/cccl $ENV{CUDA_HOME}/include)'
	expect 0 cudaenv exec 13.0 cmake -Bb
	expect 0 cmake --build b
	put own/thrust/version.h '#define OWN'
	put own.cpp '#include <thrust/version.h>' 'OWN int main() {}'
	expect 0 cudaenv exec 13.0 g++ -isystem own -fsyntax-only own.cpp
}

@test "ccache sees a change of host compiler, and CMake's own option beats the project's" {
	need ccache cmake g++-11 g++-12
	local gcc
	put k.cu 'int main() { return __GNUC__; }' && touch -d yesterday k.cu
	for gcc in 11 12; do
		project . 12.8 "gcc = $gcc"
		expect $gcc cudaenv exec --no-check sh -c 'ccache nvcc -c k.cu && nvcc k.o -o k && ./k'
	done
	project . 12.8 'gcc = 11'
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.18)' 'project(k CUDA)' 'add_executable(k k.cu)'
	expect 0 cudaenv exec --no-check cmake -Bb -DCMAKE_CUDA_HOST_COMPILER="$(command -v g++-12)"
	expect 12 cudaenv exec --no-check sh -c 'cmake --build b && b/k'
}
