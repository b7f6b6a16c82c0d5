#!/usr/bin/env bats
# verify, uninstall and gc, and sharing a root between processes.

load ../lib/common

@test "verify finds a changed, a missing and an extra file" {
	local home=$ROOT/versions/12.4.1
	given 12.4
	expect 0 cudaenv verify
	rm "$home/bin/ptxas" "$home/bin/nvlink"
	echo other >"$home/bin/nvlink"
	echo mine >"$home/bin/mine"
	expect 1 cudaenv verify --json
	same "$(json "j[0]['changed'], j[0]['missing'], j[0]['extra']")" "['bin/nvlink'] ['bin/ptxas'] ['bin/mine']"
	CUDAENV_OFFLINE=1 CUDAENV_MIRROR=/nowhere expect 0 cudaenv verify --repair
	expect 0 cudaenv verify
	contains "$out" "extra: bin/mine"
	same "$("$home/bin/nvlink")" "$home/bin/nvlink"
}

@test "repair also mends damage that reached the store through a hard link" {
	given 12.4 --with cudnn
	local file=$ROOT/versions/12.4.1/lib64/libcudart.so.12.4.1
	chmod u+w "$file"
	printf 12.4.X >"$file"
	expect 1 cudaenv verify
	contains "$err" "2 toolkits are damaged"
	expect 0 cudaenv verify --repair
	same "$(cat "$ROOT"/versions/*/lib64/libcudart.so "$ROOT"/store/*/tree/lib/libcudart.so)" 12.4.112.4.112.4.1
}

@test "uninstall names the user's files, and never follows a link" {
	local home=$ROOT/versions/12.4.1
	given 12.4
	mkdir keep
	touch keep/precious "$home/include/cudnn.h"
	ln -s "$PWD/keep" "$home/outside"
	expect 1 cudaenv uninstall 12.4
	contains "$err" "include/cudnn.h"
	contains "$err" "--force"
	same "$(installed)" 12.4.1
	expect 0 cudaenv uninstall 12.4 --force
	absent "$home"
	[[ -e keep/precious ]]
}

@test "gc frees only what nothing uses, and says how much" {
	given 12.4.0 12.4.1
	cudaenv uninstall 12.4.0
	local before
	before=$(snapshot "$ROOT")
	expect 0 cudaenv gc --dry-run --json
	same "$(json "len(j['paths']), 256000 < j['bytes'] < 270000") $(snapshot "$ROOT")" "2 True $before"
	expect 0 cudaenv gc
	[[ $out == "freed 2"??" kB" ]] || fail "$out"
	same "$(cudaenv gc)" "nothing to free"
	cudaenv verify
}

@test "without hard links or exchanging renames, files are copied" {
	export FAULT=no-links LD_PRELOAD=$HELPERS/faults.so
	given 12.4
	given 12.4 --with gdb
	unset LD_PRELOAD
	same "$(stat -c %h "$ROOT/versions/12.4.1/bin/cuda-gdb") $(ls -A "$ROOT/versions")" "1 12.4.1"
	cudaenv verify
	CUDAENV_VERSION=12.4 "$ROOT/shims/cuda-gdb"
}

@test "a waiter says whom it waits for, and no lock outlives its process" {
	serve "$TEST_FAKE_MIRROR"
	echo "cuda_nvcc- 1 stall 10" >"$SERVER/faults"
	cudaenv install 12.4.1 3>&- &
	local holder=$!
	await grep -q cuda_nvcc- "$SERVER/log"
	cudaenv install 12.1 2>waiter 3>&- &
	await grep -q "waiting for 'cudaenv install 12.4.1' (process $holder on $(uname -n))" waiter
	kill -KILL $holder
	wait $!
	same "$(installed)" 12.1.1
}

@test "eight installs race with gc, uninstall and a build" {
	given 11.8 13.0
	serve "$TEST_FAKE_MIRROR"
	project . 13.0
	local pids=() pid wish
	for wish in 12.4.1 12.4.1 12.4.0 12.4.0 "12.4.1 --with cudnn" "12.4.1 --with gdb" "13.0.2 --with gdb" "13.0.2 --with cupti"; do
		# shellcheck disable=SC2086
		cudaenv install $wish 2>/dev/null 3>&- &
		pids+=($!)
	done
	(cudaenv gc && cudaenv uninstall 11.8 && cudaenv gc) 3>&- &
	pids+=($!)
	while kill -0 "${pids[@]}" 2>/dev/null; do "$ROOT/shims/nvcc" --exit 0; done
	for pid in "${pids[@]}"; do wait "$pid"; done
	same "$(installed)" "12.4.0 12.4.1 12.4.1+cudnn9.12.0 13.0.2"
	same "$(grep tar.xz "$SERVER/log" | sort | uniq -d)" ""
	[[ -e $ROOT/versions/13.0.2/bin/cuda-gdb && -e $ROOT/versions/13.0.2/extras/CUPTI ]]
	[[ -e $ROOT/versions/12.4.1+cudnn9.12.0/bin/cuda-gdb ]]
	cudaenv verify
}

@test "an interrupted validation leaves no child" {
	edit_release 12.4.1 'replace("cuda_nvcc", {"bin/nvcc": "#!/bin/sh\nsleep 600 &\necho $! >\"$HOME/child\"\nwait\n"})'
	given 12.4
	cudaenv check 12.4 3>&- &
	await test -s ~/child
	kill -TERM $!
	is_gone() { [[ $(ps -o stat= -p "$(<~/child)") != [RS]* ]]; }
	await is_gone
}
