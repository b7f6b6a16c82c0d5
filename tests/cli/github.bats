#!/usr/bin/env bats
# 'env --format github'.
# shellcheck disable=SC2030,SC2031,SC2154
load ../lib/common
load ../lib/team

@test "the next step has the environment of 'env'" {
	given 12.4.1
	start_github_job
	local wanted
	wanted=$(eval "$(cudaenv env 12.4)" && visible_environment)
	cudaenv env 12.4 --format github >>"$GITHUB_ENV"
	lacks $'\n'"$(<"$GITHUB_ENV")" $'\nPATH='
	next_github_step
	same "$(visible_environment)" "$wanted"
}

@test "a later step can switch again" {
	given 12.4.1 12.10.0
	start_github_job
	cudaenv env 12.4 --format github >>"$GITHUB_ENV"
	next_github_step
	cudaenv env 12.10 --format github >>"$GITHUB_ENV"
	next_github_step
	same "$(command -v nvcc)" "$ROOT/versions/12.10.0/bin/nvcc"
	same "$LD_LIBRARY_PATH" "$ROOT/versions/12.10.0/lib64"
}

@test "a value with a newline cannot set another variable" {
	given 12.4.1
	start_github_job
	local odd=$'/a\nEND\nINJECTED=yes'
	LD_LIBRARY_PATH=$odd cudaenv env 12.4 --format github >>"$GITHUB_ENV"
	next_github_step
	same "$LD_LIBRARY_PATH" "$ROOT/versions/12.4.1/lib64:$odd"
	same "${INJECTED-no}" no
}

@test "without GITHUB_PATH, PATH is printed; one that cannot be written is an error" {
	given 12.4.1
	expect 0 cudaenv env 12.4 --format github
	contains $'\n'"$out" $'\n'"PATH=$ROOT/versions/12.4.1/bin:"
	GITHUB_PATH=$SCRATCH/no/file expect 1 cudaenv env 12.4 --format github
	contains "$err" "cannot write GITHUB_PATH"
	same "$out" ""
}

@test "a toolkit that is not installed feeds neither file" {
	start_github_job
	expect 1 cudaenv env 12.4 --format github
	same "$out$(<"$GITHUB_PATH")" ""
}
