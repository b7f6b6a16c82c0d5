#!/usr/bin/env bats
# cudaenv deletes and overwrites only what it made, whatever directory it is given.

load ../lib/common

HEX=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef

mine() {
	local file
	for file; do
		mkdir -p "$(dirname "$file")"
		echo "mine: $file" >"$file"
	done
}

still_mine() {
	local file
	for file; do same "$(cat "$file")" "mine: $file"; done
}

@test "a directory that uses one of a root's names is refused untouched" {
	local name command before
	project . 12.4
	for name in tmp/run/checkpoint downloads/data store/table hosts/list versions/1/x env/bin/python lock format; do
		export CUDAENV_ROOT=$SCRATCH/${name%%/*}-user
		mine "$CUDAENV_ROOT/$name"
		before=$(snapshot "$CUDAENV_ROOT")
		for command in "install 12.4" "uninstall 9.9" gc "gc --dry-run"; do
			# shellcheck disable=SC2086
			expect 1 cudaenv $command
			contains "$err" "export CUDAENV_ROOT=$CUDAENV_ROOT/cudaenv"
		done
		expect 0 cudaenv verify --repair
		same "$(snapshot "$CUDAENV_ROOT")" "$before"
	done
	CUDAENV_ROOT=$CUDAENV_ROOT/cudaenv given 12.4
}

@test "a directory with other files becomes a root, but not through gc or uninstall" {
	mine "$ROOT/notes"
	expect 0 cudaenv gc
	expect 1 cudaenv uninstall 9.9
	same "$(ls -A "$ROOT")" notes
	given 12.4
	still_mine "$ROOT/notes"
}

@test "a root that a cache restored without its small files still opens" {
	given 12.4
	rm "$ROOT"/{format,lock,changed}
	given 12.1
	same "$(installed)" "12.1.1 12.4.1"
}

@test "in a directory that is stamped as a root, the user's files outlive every command" {
	local files=(
		"$ROOT"/tmp/{run/checkpoint,2024-12/log} "$ROOT"/downloads/{data.tar,"$HEX"}
		"$ROOT"/store/{data/table,"$HEX"/index,"$HEX"/tree/leaf}
		"$ROOT"/hosts/{inventory/list,web/prod/last,web/12.4.1/notes}
		"$ROOT"/shims/python "$ROOT"/env/deploy.sh "$ROOT"/versions/{v1/app,.replaced-v1/app}
		"$ROOT"/compilers/gcc-9/bin/gcc "$ROOT"/{lock,changed}
	)
	mine "${files[@]}"
	echo 1 >"$ROOT/format"
	expect 0 cudaenv install 12.4 --profile minimal
	expect 0 cudaenv verify --repair
	expect 1 cudaenv uninstall --force v1
	expect 1 cudaenv uninstall --force gcc@9
	expect 0 cudaenv uninstall 12.4
	expect 0 cudaenv gc
	still_mine "${files[@]}"
	same "$(find "$ROOT/store" -mindepth 1 -maxdepth 1 | wc -l)" 2
}

@test "what is in the way of one of cudaenv's own names is not overwritten" {
	given 12.1
	local files=("$ROOT"/{versions/12.4.1/bin/nvcc,env/13.0.2.sh,shims/cuda-gdb,current})
	mine "${files[@]}"
	expect 1 cudaenv install 12.4.1 --profile minimal
	contains "$err" "cudaenv did not make it"
	expect 1 cudaenv install 13.0 --profile minimal
	expect 0 cudaenv install 12.1.1 --with gdb
	contains "$err" "shims/cuda-gdb' stays"
	expect 1 cudaenv global 12.1
	expect 0 cudaenv uninstall 13.0.2
	still_mine "${files[@]}"

	rm "$ROOT/current"
	ln -s releases/5 "$ROOT/current"
	expect 1 cudaenv global --unset
	same "$(readlink "$ROOT/current")" releases/5
}

@test "gc frees what the first release left unfinished" {
	given 12.4
	mkdir -p "$ROOT"/{tmp,downloads}
	cp -R "$(find "$ROOT/store" -mindepth 1 -maxdepth 1 | head -n 1)" "$ROOT/tmp/4711-1"
	head -c 100 "$TEST_FAKE_MIRROR"/cuda/redist/cuda_gdb/linux-x86_64/*12.4.1* >"$ROOT/downloads/$HEX"
	expect 0 cudaenv gc
	same "$(find "$ROOT"/{tmp,downloads} -mindepth 1)" ""
}

@test "removing a tree follows no link" {
	given 12.4
	cudaenv check 12.4
	mine "$SCRATCH/outside/file"
	ln -s "$SCRATCH/outside" "$ROOT/versions/12.4.1/link"
	ln -s "$SCRATCH/outside" "$ROOT/.cudaenv-staging"
	ln -s "$SCRATCH/outside" "$ROOT/store/$HEX"
	expect 0 cudaenv uninstall --force 12.4.1
	expect 0 cudaenv gc
	still_mine "$SCRATCH/outside/file"
}

@test "a link that takes a directory's place in mid-removal is not followed" {
	given 12.4
	mine "$SCRATCH"/outside/{cudafe++,fatbinary,nvcc,nvcc.profile,nvlink,ptxas}
	FAULT=swap FAULT_DIR=bin FAULT_LINK=$SCRATCH/outside LD_PRELOAD=$HELPERS/faults.so expect 0 cudaenv uninstall 12.4.1
	contains "$err" swapped
	still_mine "$SCRATCH"/outside/{cudafe++,fatbinary,nvcc,nvcc.profile,nvlink,ptxas}
}

@test "compare and mirror keep the other files of the directories that they are given" {
	given 12.4
	local files=(logs/{program,12.4.1.o,12.4.1.program} usb/cuda/redist/index.html)
	mine "${files[@]}"
	touch k.cu
	expect 0 cudaenv compare --logs logs k.cu
	expect 0 cudaenv mirror usb 12.4 --profile minimal
	contains "$err" "index.html' stays"
	still_mine "${files[@]}"
	same "$(find logs -name '.*')" ""
}

@test "gc frees what other hosts have not used for a month" {
	given 12.4
	cudaenv check 12.4
	local host here
	here=$(uname -n)
	for host in gone recent; do cp -R "$ROOT/hosts/$here" "$ROOT/hosts/$host"; done
	find "$ROOT/hosts/"{gone,"$here"} -exec touch -d '31 days ago' {} +
	find "$ROOT/hosts/recent" -exec touch -d '29 days ago' {} +
	expect 0 cudaenv gc
	absent "$ROOT/hosts/gone"
	[[ -d $ROOT/hosts/recent/12.4.1 && -d $ROOT/hosts/$here/12.4.1 ]]
}
