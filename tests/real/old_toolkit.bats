#!/usr/bin/env bats
# CUDA 11.8 where the default gcc is too new for it.

load ../lib/common
load ../lib/real

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	use_real_mirror
	(($(gcc -dumpversion) > 11)) || unavailable "the default gcc fits CUDA 11.8"
	project . 11.8
	write_program
}

builds_with_no_flags() {
	builds 11.8.0 cudaenv exec nvcc
	builds 11.8.0 cudaenv exec sh -c '"$CUDA_HOME/bin/nvcc" "$@"' -
	builds 11.8.0 env -i "PATH=$PATH" "$ROOT/shims/nvcc"
	builds 11.8.0 env -i "PATH=$PATH" sh -c '. "$0" && nvcc "$@"' "$ROOT/env/11.8.0.sh"
	builds_with_cmake_and_meson 11.8.0
}

# is_set_up_for GCC: by each way in, and for headers that show it if it is not.
is_set_up_for() {
	local way
	put_heavy_program
	for way in 'cudaenv exec nvcc' "cudaenv exec $ROOT/versions/11.8.0/bin/nvcc" "$ROOT/shims/nvcc" ". $ROOT/env/11.8.0.sh; nvcc"; do
		contains "$(sh -c "$way -dryrun -c heavy.cu" 2>&1)" "--gnu_version=${1}0"
	done
	expect 0 cudaenv exec nvcc heavy.cu -o heavy
	same "$(./heavy)" "$1 1 6"
}

@test "gcc 10 builds <regex> and Thrust" {
	only_if_thorough
	use_conda
	project . 11.8 'gcc = 10'
	expect 0 cudaenv install
	put_heavy_program
	expect 0 cudaenv run nvcc heavy.cu -o heavy
	same "$(./heavy)" "10 1 6"
	builds_with_cmake_and_meson 11.8.0
}

@test "nvcc is set up for its compiler also in a root with a blank in its name" {
	only_if_thorough
	use_conda
	export CUDAENV_ROOT="$SCRATCH/my root" CUDAENV_GCC=10
	expect 0 cudaenv install
	contains "$(cudaenv exec nvcc -dryrun -c main.cu 2>&1)" --gnu_version=100
	contains "$(cudaenv exec nvcc --version)" 'nvcc: NVIDIA'
}

@test "it is paired with an installed g++-11, and a user's -ccbin still wins" {
	need g++-11
	export CUDAHOSTCXX=/usr/bin/g++
	expect 0 cudaenv install
	contains "$err" "will use gcc 11"
	builds_with_no_flags
	local own
	for own in /usr/bin/g++ "g++-$(gcc -dumpversion)"; do
		expect 1 cudaenv exec nvcc -ccbin "$own" -c main.cu
		contains "$err" "unsupported GNU version"
	done
	expect 0 cudaenv exec nvcc -ccbin g++ -c main.cu
	is_set_up_for 11

	cp -al "$ROOT/versions/11.8.0" "$SCRATCH/site"
	CUDAENV_ROOT=$SCRATCH/other expect 0 cudaenv adopt "$SCRATCH/site"
	CUDAENV_ROOT=$SCRATCH/other builds 11.8.0 cudaenv exec nvcc
}

@test "with no compiler that fits, cudaenv installs one that sees the system's libraries" {
	use_conda
	hide_programs 'g++-[0-9]' 'g++-1[01]' 'clang*'
	expect 0 cudaenv install
	contains "$err" "installing gcc 11 from conda-forge"
	builds_with_no_flags

	cat >zip.cu <<-'EOF'
		#include <iostream>
		#include <stdexcept>
		#include <zlib.h>
		int main() {
			try { throw std::runtime_error("thrown"); } catch (std::exception &e) { std::cout << e.what(); }
			std::cout << ' ' << __GNUC__ << ' ' << crc32(0, (const Bytef *)"a", 1) << std::endl;
		}
	EOF
	expect 0 cudaenv exec nvcc zip.cu -lz -Xcompiler -fopenmp -o zip
	same "$(./zip)" "thrown 11 3904355907"
	lacks "$(readelf -d zip)" PATH
	lacks "$(cudaenv exec ldd zip)" "$ROOT"
	cudaenv gc
	export CUDAENV_ROOT=$SCRATCH/moved
	mv "$ROOT" "$CUDAENV_ROOT"
	builds 11.8.0 cudaenv exec nvcc
	builds 11.8.0 env -i "PATH=$PATH" sh -c '. "$0" && nvcc "$@"' "$CUDAENV_ROOT/env/11.8.0.sh"
	expect 0 cudaenv verify
}
