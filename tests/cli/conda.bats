#!/usr/bin/env bats
# The conda source and the compilers that come through it, with a stand-in for the client.
# shellcheck disable=SC2016

load ../lib/common

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	use_fake_conda
	export CUDAENV_SOURCES=conda
}

build_of() {
	cudaenv exec -- sh -c 'cat "$CUDA_HOME/share/builds/$0"' "$1"
}

host_compiler() {
	cudaenv exec -- printenv CUDAHOSTCXX
}

@test "a toolkit installs, validates, gains a part and a library, and is repaired" {
	expect 0 cudaenv install 12.4 --profile minimal --json
	same "$(json "j[0]['name'], j[0]['verdict']")" "12.4.1 compiled"
	given 12.4 --with gdb,cudnn@8
	same "$(<"$ROOT/versions/12.4.1+cudnn8.9.7/include/cudnn.h")" "conda 8.9.7.29 b0"
	chmod u+w "$ROOT/versions/12.4.1/bin/cuda-gdb"
	echo damage >>"$ROOT/versions/12.4.1/bin/cuda-gdb"
	expect 1 cudaenv verify
	expect 0 cudaenv verify --repair
	expect 0 cudaenv verify
	expect 1 cudaenv install 11.8
	contains "$err" "conda-forge has no CUDA 11.8"
}

@test "a client that tells no digests beforehand still gives a lock, which is enforced" {
	export FAKE_CONDA_SHY=1
	project . 12.4 "profile = minimal"
	expect 0 cudaenv lock
	rm -r "${ROOT:?}"
	sed -Ei "s/^(cuda-nvcc-impl = \S+) .*/\1 $(printf '0%.0s' {1..64})/" .cudaenv.lock
	expect 1 cudaenv install --locked
	contains "$err" "checksum mismatch"
}

@test "a source that is not listed is never contacted" {
	serve "$TEST_FAKE_MIRROR"
	CUDAENV_SOURCES=nvidia given 12.4.1
	project locked 12.4 "components = cupti"
	(cd locked && CUDAENV_SOURCES=nvidia cudaenv lock)
	absent "$FAKE_CONDA_LOG"
	: >"$SERVER/log"

	given 12.4.1 --with gdb,cudnn@9
	contains "$err" "adding to it from conda"
	[[ -x $ROOT/versions/12.4.1/bin/cuda-gdb ]]
	expect 1 cudaenv mirror usb 12.4
	rm -f "$ROOT"/store/*/tree/bin/ptxas "$ROOT/versions/12.4.1/bin/ptxas"
	expect 1 cudaenv verify --repair
	contains "$err" "CUDAENV_SOURCES=conda,nvidia"
	cd locked
	expect 1 cudaenv install --locked
	same "$(<"$SERVER/log")" ""

	rm "$FAKE_CONDA_LOG"
	project . 12.1 "gcc = 9"
	rm .cudaenv.lock
	CUDAENV_SOURCES=nvidia expect 3 cudaenv install
	absent "$FAKE_CONDA_LOG"
}

@test "a lock holds the builds that are installed, and adding a part moves none" {
	given 12.4
	project . 12.4 "profile = minimal"
	export FAKE_CONDA_BUILD=b1
	expect 0 cudaenv lock
	project . 12.4 "profile = minimal" "components = gdb"
	expect 0 cudaenv lock
	expect 0 cudaenv install --locked
	same "$(cudaenv current --short) $(build_of cuda-nvcc-impl) $(build_of cuda-gdb)" "12.4.1 b0 b1"
	expect 0 cudaenv lock --upgrade
	expect 1 cudaenv current
	expect 0 cudaenv install
	same "$(build_of cuda-nvcc-impl) $(<"$ROOT/versions/12.4.1/share/builds/cuda-nvcc-impl")" "b1 b0"
}

@test "a lock names the source of a library that is not the toolkit's" {
	own_mirror
	rm -r "$CUDAENV_MIRROR/cudnn"
	export CUDAENV_SOURCES=nvidia,conda
	project . 12.4 "profile = minimal" "cudnn = 8"
	expect 0 cudaenv lock
	contains "$(<.cudaenv.lock)" $'source = nvidia\ncudnn = 8.9.7\ncudnn_source = conda'
	export CUDAENV_MIRROR=$TEST_FAKE_MIRROR
	given 12.4 --with cudnn@8
	sed -i /cudnn_source/d .cudaenv.lock # as the first release wrote it
	expect 0 cudaenv install --locked
	same "$(<"$(cudaenv prefix)/include/cudnn.h")" "conda 8.9.7.29 b0"
	same "$(<"$ROOT/versions/12.4.1+cudnn8.9.7/include/cudnn.h")" "8.9.7 for 12"
}

@test "--with gcc@N installs a compiler, which is verified, repaired and removed" {
	local home=$ROOT/compilers/gcc-9
	given 12.4 --with gcc@9
	project . 12.4 "gcc = 9"
	same "$(host_compiler)" "$home/bin/g++"
	touch "$home/mine"
	rm -f "$home/bin/gcc"
	expect 1 cudaenv verify
	contains "$out" "gcc@9: missing: bin/gcc"
	expect 0 cudaenv verify --repair gcc@9
	expect 0 "$home/bin/gcc" --version
	expect 1 cudaenv uninstall gcc@9
	contains "$err" mine
	expect 0 cudaenv uninstall --force gcc@9
	absent "$home"
	expect 1 cudaenv install 12.4 --with gcc@7
	contains "$err" "cannot get gcc 7"
}

@test "a compiler that cudaenv provides is locked by digest, beside another build of it" {
	project . 12.4 "profile = minimal" "gcc = 9"
	expect 0 cudaenv lock
	contains "$(<.cudaenv.lock)" $'[linux-x86_64.gcc]\ngxx_impl_linux-64 = 9.5.0+b0 '
	FAKE_CONDA_BUILD=b1 given 12.4 --with gcc@9
	expect 0 cudaenv uninstall 12.4
	given 12.4
	expect 1 cudaenv exec true
	contains "$err" "gcc 9 is not installed in the build that"
	expect 0 cudaenv install --locked
	contains "$(cat "$(dirname "$(host_compiler)")"/../conda/bin/*g++)" "# b0"
	contains "$(cat "$ROOT"/compilers/gcc-9/conda/bin/*g++)" "# b1"
	project . 12.4 "profile = minimal" "gcc = 10"
	expect 1 cudaenv install --locked
	contains "$err" stale
}

@test "a project's compiler stays out of the environment file" {
	project . 12.4 "profile = minimal" "gcc = 9"
	expect 0 cudaenv install
	same "$(host_compiler)" "$ROOT/compilers/gcc-9/bin/g++"
	same "$(sh -c '. "$0" && echo "${CUDAHOSTCXX-default}"' "$ROOT/env/12.4.1.sh")" default
}

@test "a moved root's compiler works at the new place" {
	project . 12.4 "profile = minimal" "gcc = 9"
	expect 0 cudaenv install
	export CUDAENV_ROOT=$SCRATCH/elsewhere
	mv "$ROOT" "$CUDAENV_ROOT"
	expect 0 "$(host_compiler)" --version
	expect 0 cudaenv verify
}
