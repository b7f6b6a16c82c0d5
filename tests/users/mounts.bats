#!/usr/bin/env bats
# What needs a system toolkit at a fixed path, or a file that cannot be replaced. These need root,
# for a mount namespace of their own.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	unshare -m true || skip "only root can have mounts of its own"
	given 12.4
	project . 12.4 'profile = minimal' 'redirect = true'
	put "$SCRATCH/opt/cuda/include/cuda_runtime_api.h" '#define CUDART_VERSION 13000'
}

# Runs a script where $SCRATCH/opt is /opt.
with_opt() {
	unshare -m sh -c 'mount --bind "$0" /opt && exec bash -c "$1"' "$SCRATCH/opt" "$1"
}

@test "no change through a fixed path reaches the system's toolkit, unless the library is unset" {
	local change before header=/opt/cuda/include/cuda_runtime_api.h
	before=$(snapshot "$SCRATCH/opt")
	for change in "sed -i s/a/b/ $header" "cp $header $header.orig" "echo >>$header" "rm $header" "mv $header mine" "chmod 0 $header" \
		"cat $header >new && mv new $header" "install -D $header /opt/cuda/new/h" "cd /opt/cuda && cp $header include" "cd /opt/cuda && cp $header include" "touch $header" "ln -sf x $header"; do
		with_opt "cudaenv exec --no-check sh -c '$change'" 2>said && fail "it succeeded: $change"
		contains "$(<said)" 'cudaenv: refusing to change'
		same "$(snapshot "$SCRATCH/opt")" "$before"
	done
	expect 0 with_opt "cudaenv exec --no-check env -u LD_PRELOAD sed -i s/13000/13010/ $header; cat $header"
	same "$out" '#define CUDART_VERSION 13010'
}

@test "a project under a fixed path sees its own files" {
	project "$SCRATCH/opt/cuda/samples/q" 12.4 'redirect = true'
	put "$SCRATCH/opt/cuda/samples/q/m.c" '#include <cuda_runtime_api.h>' 'int main(void) { return CUDART_VERSION / 1000; }'
	expect 12 with_opt 'cd /opt/cuda/samples/q && cudaenv run sh -c "cc -I/opt/cuda/include $(realpath m.c) -o $PWD/m && realpath $PWD/m && ./m"'
	same "$out" /opt/cuda/samples/q/m
}

@test "a child with a cleared environment that is handed a fixed path gets the project's toolkit" {
	expect 0 with_opt 'cudaenv run env -i sh -c "cat /opt/cuda/include/cuda_runtime_api.h"'
	contains "$out" 12040
	expect 0 with_opt 'cudaenv run env -i /opt/cuda/bin/nvcc --show'
	contains "$out" "CUDAENV_REDIRECT=$ROOT/versions/12.4.1:"
	same "$(cudaenv run env -i A=1 env)" A=1
}

@test "if the second of a pin and its lock cannot be renamed into place, the first is put back" {
	local name before
	expect 0 cudaenv lock
	before=$(snapshot .)
	for name in .cudaenv .cudaenv.lock; do
		expect 1 unshare -m sh -c 'mount --bind "$0" "$0" && cudaenv add --no-check npp' $name
		same "$(snapshot .)" "$before"
	done
}
