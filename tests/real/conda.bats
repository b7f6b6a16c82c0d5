#!/usr/bin/env bats
# Real toolkits through the user's conda client.

load ../lib/common
load ../lib/real

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	use_conda
}

@test "an unreachable mirror falls back to conda, aloud, and the toolkit builds every way" {
	CUDAENV_MIRROR=$(closed_port) CUDAENV_SOURCES=nvidia,conda expect 0 cudaenv install 12.4 --profile minimal
	contains "$err" "trying conda instead"
	contains "$(cat "$ROOT"/versions/12.4.1/licenses/cuda-nvcc-tools/*)" NVIDIA
	lacks "$(cat ~/.conda/environments.txt 2>/dev/null || :)" cudaenv
	export CUDAENV_CONDA=/nowhere
	builds_every_way 12.4.1
	same "$(cudaenv exec 12.4 pkg-config --variable=libdir cudart-12.4)" "$ROOT/versions/12.4.1/targets/x86_64-linux/lib"
	same "$(grep -rlF "$ROOT/.cudaenv-staging" "$ROOT/versions" || :)" ""
}

@test "--fix adds OpenCL for a build that misses it" {
	export CUDAENV_SOURCES=conda
	project . "version = 12.9" "profile = minimal"
	write_program
	# shellcheck disable=SC2016 # The test stands in for the linker, since the system may have an OpenCL of its own.
	expect 0 cudaenv run --no-check --fix sh -c 'test -e "$CUDA_HOME/lib64/libOpenCL.so" || { echo "ld: cannot find -lOpenCL" >&2; exit 1; }; nvcc -w main.cu -lOpenCL'
	contains "$(<.cudaenv)" opencl
}

@test "13.2 from conda builds every way, gains a component, and is locked and repaired" {
	export CUDAENV_SOURCES=conda
	project . "version = 13.2" "profile = minimal" "components = cuobjdump"
	expect 0 cudaenv install 13.2 --profile minimal
	local release before
	release=$(installed)
	builds_every_way "$release"
	expect 0 cudaenv install
	contains "$(cudaenv exec cuobjdump --list-elf main)" sm_75

	expect 0 cudaenv lock
	lacks "$(<.cudaenv.lock)" ://
	before=$(snapshot "$ROOT/versions/$release/bin")
	rm -rf "$ROOT"
	CUDAENV_SOURCES=nvidia expect 1 cudaenv install --locked --no-check
	contains "$err" "CUDAENV_SOURCES=nvidia,conda"
	CUDAENV_SOURCES=nvidia,conda expect 0 cudaenv install --locked --no-check
	chmod u+w "$ROOT/versions/$release/bin/ptxas"
	echo >>"$ROOT/versions/$release/bin/ptxas"
	expect 0 cudaenv verify --repair
	same "$(snapshot "$ROOT/versions/$release/bin")" "$before"
}

@test "the newest release that conda is said to have can be had" {
	export CUDAENV_SOURCES=conda
	expect 0 cudaenv install latest --profile minimal --dry-run
	contains "$out" cuda-nvcc-tools
}

@test "a release that conda lacks, or a missing client, is a clear error" {
	export CUDAENV_SOURCES=conda
	expect 1 cudaenv install 12.7
	contains "$err" "conda-forge has no CUDA 12.7"
	CUDAENV_CONDA=/nowhere expect 1 cudaenv install 12.4
	contains "$err" "no conda client"
	absent "$ROOT"
}

@test "a conda environment is adopted through a view" {
	"$TEST_CONDA" create -qy -p "$SCRATCH/myenv" --override-channels -c conda-forge cuda-version=12.4 cuda-nvcc-impl cuda-cudart-static
	CONDA_PREFIX=$SCRATCH/myenv expect 0 cudaenv adopt
	same "$(installed)" conda-myenv-12.4
	expect 0 cudaenv check 12.4
	absent "$ROOT/versions/conda-myenv-12.4/lib64/libstdc++.so.6"
}

@test "a release that two projects lock from two sources builds in both, each with its own" {
	only_if_thorough
	use_real_mirror
	export CUDAENV_SOURCES=nvidia,conda
	local source
	for source in nvidia conda; do
		project "$SCRATCH/$source" 12.8.1 "profile = minimal"
		cd "$SCRATCH/$source"
		expect 0 cudaenv lock --source $source
		expect 0 cudaenv install --locked
	done
	for source in nvidia conda; do
		cd "$SCRATCH/$source"
		write_program
		builds 12.8.1 cudaenv exec nvcc
		expect 0 cudaenv versions --json
		same "$(json "len(j), *(t['source'] for t in j if t['active'])")" "2 $source"
	done
}
