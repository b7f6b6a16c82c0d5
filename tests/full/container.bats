#!/usr/bin/env bats
# Builds what 'dockerfile' prints, from a bare Debian and a real toolkit, and starts the result.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load ../lib/common
load ../lib/team
load ../lib/roots

builder() {
	buildah --storage-driver vfs --root "$SCRATCH/images" --runroot "$SCRATCH/run" "$@"
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	need_root
	need buildah
	use_real_mirror
	local origin container
	origin=$(debian_root bare)
	container=$(builder from scratch)
	builder add -q "$container" "$origin" /
	builder config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
	builder commit -q --rm "$container" localhost/base
	write_program main.cu
}

teardown() {
	stop_servers
	rm -rf --one-file-system "$SCRATCH/images"
}

# build STATUS
build() {
	expect 0 cudaenv dockerfile --base localhost/base
	same "$err" ""
	echo "$out" >Dockerfile
	expect "$1" builder bud --isolation chroot --pull-never --build-arg "CUDAENV_MIRROR=$URL" -t localhost/program .
}

in_image() {
	builder run --isolation chroot "$(builder from --pull-never localhost/program)" -- "$@"
}

@test "CUDA 11.8 gets gcc 11, and its program starts in a stage with only shared libraries" {
	project . "version = 11.8" "profile = minimal" "arch = 8.0"
	printf 'main: main.cu\n\tnvcc -cudart shared -o $@ $<\n' >Makefile
	cp "$(binary_tarball)" .
	expect 0 cudaenv lock
	build 0
	contains "$out" "Setting up g++-11"
	expect 0 in_image sh -c 'main; ldd /usr/local/bin/main; env; find / -xdev -name nvcc -o -name cudaenv -o -name "g++*"; find /usr/local/cuda/lib64'
	contains "$out" "built with 11080"
	contains "$out" "=> /usr/local/cuda/lib64/libcudart.so.11.0"
	contains "$out" "NVIDIA_VISIBLE_DEVICES=all"
	contains "$out" "NVIDIA_DRIVER_CAPABILITIES=compute,utility"
	contains "$out" "NVIDIA_REQUIRE_CUDA=cuda>=11.8"
	same "$(grep -E 'nvcc|cudaenv|CUDAENV|g\+\+|stubs|libcuda\.so|\.a$' <<<"$out" || :)" ""
}

@test "a CMake project builds with the .deb, and gets the locked release, not the newest" {
	project . "version = 12" "profile = minimal" "arch = 8.0"
	cat >CMakeLists.txt <<-'END'
		cmake_minimum_required(VERSION 3.20)
		project(example CUDA)
		add_executable(example main.cu)
		set_target_properties(example PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
	END
	cp "$(deb_package)" .
	expect 0 cudaenv install --profile minimal --no-check 12.1
	expect 0 cudaenv lock
	build 0
	expect 0 in_image example
	same "$out" "built with 12010"
}

@test "an image that lacks the project's gcc stops the build, and says so" {
	project . "version = 12.8" "profile = minimal" "gcc = 9"
	cp "$(binary_tarball)" .
	expect 0 cudaenv lock
	build 1
	contains "$err" "this image has no g++ of a version among 9"
}
