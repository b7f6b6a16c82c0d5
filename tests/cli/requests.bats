#!/usr/bin/env bats
# The request decides which files a project gets: not what is installed, nor in which order.
# shellcheck disable=SC2016

load ../lib/common

header() {
	cat "$(cudaenv prefix)/include/$1"
}

# files_after PROJECT...: installs them in that order into an empty root, and prints what each gets.
files_after() {
	local dir
	rm -rf "${ROOT:?}"
	for dir; do (cd "$dir" && cudaenv install --no-check >/dev/null 2>&1) || fail "cannot install $dir after: $*"; done
	for dir in p*; do (cd "$dir" && cudaenv current --short && snapshot "$(cudaenv prefix)"); done
}

@test "any order of installs gives each request the same files" {
	use_fake_conda
	export CUDAENV_SOURCES=nvidia,conda
	own_mirror
	python3 "$LIB/fake_mirror.py" release "$CUDAENV_MIRROR" 12.8.1
	local least='profile = minimal'
	project p0 12.4.1 "$least"
	project p1 12.4 "profile = default" "cudnn = 8"
	project p2 12.4.1 "$least" "components = gdb" "cudnn = 8.9.6"
	project p3 12.4 "$least" "components = cupti" "nccl = 2" "cudnn = latest"
	project p4 12.8 "$least" "nccl = 2.25.1"
	project p5 12.1 "$least" "cudnn = 8.9"
	project p6 11.8 "$least" "cudnn = 8" "cutensor = 2"
	project p7 12.1 "$least" "cudnn = 8.9.6" "components = gdb"
	(cd p7 && cudaenv lock)
	local expected seed order
	expected=$(files_after p*)
	contains "$expected" 12.4.1+cudnn8.9.7
	same "$(cd p4 && header nccl.h)" "for 12.8"
	for seed in 1 2 3 4 5 6; do
		read -r -a order < <(python3 -c "import random; print(*random.Random($seed).sample([f'p{n}' for n in range(8)], 8))")
		diff <(echo "$expected") <(files_after "${order[@]}") || fail "in the order ${order[*]}"
	done
}

@test "two projects that lock different builds of one release keep both" {
	project a 12.4 "profile = minimal"
	project b 12.4 "profile = minimal" "cudnn = 8"
	cd a
	cudaenv lock
	expect 0 cudaenv install --locked
	edit_release 12.4.1 'replace("cuda_cudart", {"include/cuda_fp16.h": "build B"})'
	cd ../b
	CUDAENV_ROOT=$SCRATCH/other cudaenv lock
	expect 0 cudaenv install --locked
	[[ $(cudaenv current --short) =~ ^12\.4\.1-[0-9a-f]{8}\+cudnn8\.9\.7$ ]]
	same "$(header cuda_fp16.h), $(cd ../a && header cuda_fp16.h)" "build B, "
	same "$("$ROOT/shims/ptxas")" "$(cudaenv prefix)/bin/ptxas"
	local name
	name=$(cudaenv current --short)
	cd "$SCRATCH/work"
	same "$(cudaenv prefix 12.4) $(cudaenv prefix "$name")" "$ROOT/versions/12.4.1 $ROOT/versions/$name"

	given 12.4.1 --with gdb
	same "$(cd a && header cuda_fp16.h)" ""
	expect 0 cudaenv uninstall 12.4.1
	cd a
	expect 1 cudaenv exec true
	contains "$err" "is not installed in the build that '$PWD/.cudaenv.lock' names"
}

@test "a lock is not met by another source's toolkit, nor by the system's" {
	use_fake_conda
	project . 12.4 "profile = minimal"
	cudaenv lock
	given 12.4 --source conda
	expect 1 cudaenv current
	mkdir -p "$SCRATCH/system/opt"
	mv "$ROOT/versions/12.4.1" "$SCRATCH/system/opt/cuda"
	same "$(cudaenv prefix 12.4)" "$SCRATCH/system/opt/cuda"
	expect 1 cudaenv current
}

@test "--locked notices missing digests when the release is installed, and lock restores them" {
	project . 12.4 "cudnn = 8"
	given 12.4 --with cudnn@8
	cudaenv lock
	cp .cudaenv.lock whole
	local name
	for name in libcublas cuda_cccl cudnn; do
		sed -E "/^$name = \S+ [0-9a-f]{64}/d" whole >.cudaenv.lock
		expect 1 cudaenv install --locked
		contains "$err" "the lock lacks '$name'"
		expect 0 cudaenv lock
		cmp whole .cudaenv.lock
	done
}

@test "an edit of the project file is mentioned, and moves nothing that it does not ask to" {
	given 12.4.0 --with cudnn@8.9.6
	project . 12.4 "cudnn = 8"
	cudaenv lock
	given 12.4.1 --with cudnn@8.9.7
	given 12.4.0 --with cudnn@8.9.7
	project . 12.4 "cudnn = 8" "profile = minimal"
	expect 0 cudaenv current --short
	same "$out" 12.4.0+cudnn8.9.6
	contains "$err" ".cudaenv.lock' is stale"
	project . 12.4 "cudnn = 8" "components = gdb" "nccl = 2"
	expect 0 cudaenv lock
	contains "$(<.cudaenv.lock)" $'release = 12.4.0\nsource = nvidia\ncudnn = 8.9.6\nnccl = 2.25.1'
	project . 12.4 "cudnn = 9"
	expect 0 cudaenv install
	same "$(cudaenv current --short)" 12.4.0+cudnn9.12.0
}

@test "a project's library outranks the one in a toolkit's name" {
	given 12.4 --with cudnn@8.9
	cudaenv global 12.4.1+cudnn8.9.7
	project . "cudnn = 8"
	same "$(header cudnn.h)" "8.9.7 for 12"
	project . "cudnn = 9"
	expect 1 cudaenv current
	contains "$err" "cudaenv install 12.4.1 --with cudnn@9"
	given 12.4.1 --with cudnn@9
	same "$(header cudnn.h)" "9.12.0 for 12"
	project . 12.4.1+cudnn8.9.7 "cudnn = 9"
	expect 1 cudaenv current
	project . 12.4 "nccl = 2"
	expect 0 cudaenv exec 12.4 true
	contains "$err" "lacks some of what $PWD/.cudaenv asks for ('--with nccl@2')"
}

@test "an installed library stands in, aloud, only when no source can answer" {
	given 12.1 12.4
	given 12.1 --with cudnn@8.9.6
	project . 12.4 "cudnn = 8"
	CUDAENV_MIRROR=$(closed_port) expect 0 cudaenv install
	contains "$err" "keeping to cuDNN 8.9.6"
	expect 0 cudaenv install
	same "$(header cudnn.h)" "8.9.7 for 12"
}

@test "a system toolkit serves only for the parts that it has" {
	CUDAENV_ROOT=$SCRATCH/donor given 12.4.0 --with cupti
	mkdir -p "$SCRATCH/system/usr/local"
	cp -R "$SCRATCH/donor/versions/12.4.0" "$SCRATCH/system/usr/local/cuda-12.4"
	project . 12.4 "components = cupti"
	same "$(cudaenv current --short)" local-12.4
	project . 12.4 "profile = default"
	expect 1 cudaenv current
	project . 12.4 "components = gdb"
	expect 1 cudaenv current
	expect 0 cudaenv install
	same "$(cudaenv which cuda-gdb)" "$ROOT/versions/12.4.1/bin/cuda-gdb"
}

@test "a directory that is a link out of the project stays in it" {
	given 12.1 12.4 13.0
	project . 13.0
	project p 12.4
	project other 12.1
	mkdir -p scratch/build/deep other/src
	ln -s ../scratch/build p/build
	ln -s ../other/src p/vendored
	same "$(cd p/build/deep && cudaenv current --short)" 12.4.1
	same "$(cd p/build && "$ROOT/shims/ptxas")" "$ROOT/versions/12.4.1/bin/ptxas"
	same "$(cd p/vendored && cudaenv current --short)" 12.1.1
	same "$(cd scratch/build && PWD=$SCRATCH/work/p cudaenv current --short)" 13.0.2
}

@test "a root that was moved or restored is mended by the first command that uses it" {
	expect 0 cudaenv install 12.4 --profile minimal
	local first
	for first in "exec 12.4 true" "install 12.4" "verify --repair" "global 12.4"; do
		export CUDAENV_ROOT=$SCRATCH/${first%% *}
		cp -a "$ROOT" "$CUDAENV_ROOT"
		# The first release did not note where the root is.
		[[ $first != exec* ]] || rm "$CUDAENV_ROOT/.cudaenv-location"
		# shellcheck disable=SC2086
		expect 0 cudaenv $first
		contains "$err" "the root has moved"
		same "$(grep -rlF "$ROOT" "$CUDAENV_ROOT" || :)" ""
		contains "$(cudaenv exec 12.4 pkg-config --libs cudart-12.4)" "-L$CUDAENV_ROOT/"
		expect 0 cudaenv verify
	done
}
