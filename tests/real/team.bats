#!/usr/bin/env bats
# Shared roots, modules and the recipes, with a real compiler.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load ../lib/common
load ../lib/team

setup_file() {
	enter_scratch "$BATS_FILE_TMPDIR"
	use_real_mirror
	expect 0 admin install --profile minimal --no-check 12.8.1
	expect 0 admin modulefiles "$SCRATCH/site/modules"
	stop_servers
	share_root
	export SHARED SHARED_BEFORE
}

teardown_file() {
	chmod -R u+w "$BATS_FILE_TMPDIR"
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_SHARED_ROOTS=$SHARED MODULEPATH=${SHARED%/*}/modules
	write_program main.cu
}

builds() {
	expect 0 "$@" -Wno-deprecated-gpu-targets -cudart shared -o main main.cu
}

@test "a shared toolkit with the user's own add-on validates and builds" {
	project . "version = 12.8" "cudnn = 8.9"
	expect 0 cudaenv install
	contains "$err" "the kernel compiled"
	echo '#if !__has_include(<cudnn.h>)'$'\n#error no add-on\n#endif' >>main.cu
	builds cudaenv exec nvcc
	expect 0 cudaenv exec ./main
	same "$out" "built with 12080"
	(($(du -sm "$ROOT" | cut -f 1) * 4 < $(du -sm "$SHARED" | cut -f 1)))
	same "$(snapshot "$SHARED")" "$SHARED_BEFORE"
}

module_builds() {
	unset CUDAENV_SHARED_ROOTS
	module load cuda/12.8.1
	builds nvcc
	expect 0 ./main
	same "$out" "built with 12080"
}

@test "an administrator's module builds and starts a program, under Lmod" {
	use_lmod
	module_builds
}

@test "an administrator's module builds and starts a program, under Environment Modules" {
	use_environment_modules
	module_builds
}

@test "a CI step builds with what the step before it exported" {
	start_github_job
	cudaenv env 12.8 --format github >>"$GITHUB_ENV"
	next_github_step
	builds nvcc
	expect 0 ./main
	same "$out" "built with 12080"
}
