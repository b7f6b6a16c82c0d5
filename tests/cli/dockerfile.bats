#!/usr/bin/env bats
# What 'dockerfile' and 'check --slurm' print and refuse. tests/full has the real systems.
# shellcheck disable=SC2154
load ../lib/common

locked() {
	project . "$@"
	expect 0 cudaenv lock
}

@test "a Dockerfile needs a project and a current lock" {
	expect 2 cudaenv dockerfile
	project . 12.4
	expect 1 cudaenv dockerfile
	contains "$err" "is missing"
	contains "$err" "run 'cudaenv lock'"
	locked 12.4
	project . 12.8
	expect 1 cudaenv dockerfile
	contains "$err" "is stale"
	same "$out" ""
}

@test "it names the toolkit that the lock installs, with the project's options" {
	locked "version = 12.4" "cudnn = 8.9" "arch = 8.0, 9.0" "export_cc = true"
	expect 0 cudaenv install --locked
	local home
	home=$(cudaenv prefix)
	expect 0 cudaenv dockerfile --base example:1
	contains "$out" "CUDA_HOME=\"/opt/cudaenv/versions/${home##*/}\""
	contains "$out" 'CUDAARCHS="80;90"'
	contains "$out" 'CXX="g++"'
	contains "$out" 'ARG BASE=example:1'
	contains "$out" 'NVIDIA_REQUIRE_CUDA="cuda>=12.4"'
	lacks "$out" "$SCRATCH"
	lacks "$out" "$CUDAENV_MIRROR"
	lacks "$out" @
}

@test "the compiler fits the release and the project, and the default image has it" {
	locked 11.8
	expect 0 cudaenv dockerfile
	contains "$out" "suitable='11 10 9 8 7 6'"
	contains "$out" "ARG BASE=debian:12"
	locked "version = 13.0" "gcc = 14"
	expect 0 cudaenv dockerfile
	contains "$out" "suitable='14'"
	contains "$out" "ARG BASE=debian:13"
	locked "version = 11.8" "gcc = 14"
	expect 1 cudaenv dockerfile
	contains "$err" "set gcc to 11"
}

@test "what the build would lack is said" {
	locked "version = 12.4" "arch = native"
	expect 0 cudaenv dockerfile
	contains "$err" "make dist-portable"
	touch cudaenv-"$(cudaenv --version | cut -d ' ' -f 2)"-{linux,portable}-"$(uname -m)".tar.gz
	contains "$(cudaenv dockerfile 2>/dev/null | grep '^ARG CUDAENV_PACKAGE')" -portable-
	contains "$err" --build
	contains "$err" "'arch = native' is left out"
	lacks "$out" CUDAARCHS
	sed -i 's/^source = .*/source = conda/' .cudaenv.lock
	expect 1 cudaenv dockerfile
	contains "$err" "no conda client"
}

@test "neither option can add an instruction" {
	locked 12.4
	expect 2 cudaenv dockerfile --base $'a\nRUN true'
	expect 2 cudaenv dockerfile --base 'a b'
	expect 2 cudaenv dockerfile --build $'make\nUSER root'
}

@test "'check' refuses Slurm's options out of place, and says when there is no Slurm" {
	given 12.4.1
	expect 2 cudaenv check 12.4 -- -p gpu
	expect 2 cudaenv check 12.4 --timeout 5
	expect 2 cudaenv check 12.4 --slurm --timeout soon
	expect 2 cudaenv check 12.4 --slurm -- hostname
	PATH=$TEST_PREFIX/bin expect 1 cudaenv check 12.4 --slurm
	contains "$err" "'srun' is not on PATH"
}
