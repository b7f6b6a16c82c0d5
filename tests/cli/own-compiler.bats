#!/usr/bin/env bats
# Where a compiler comes from when none fits, with stand-ins for the package clients.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	edit_release 12.4.1 'replace("cuda_nvcc", {"include/crt/host_config.h": "#if __GNUC__ > 10\n#error -- unsupported GNU version\n"})'
	hide_programs 'g++-*' 'clang*' apt-get dnf zypper
	(($(gcc -dumpversion) > 10)) || unavailable "the default gcc is too old to be refused"
	export FAKE_CLIENT_LOG=$SCRATCH/client.log FAKE_CLIENT_GCC=9
	local client
	for client in apt-get dnf zypper; do ln -s "$LIB/fake_packages.py" "$SCRATCH/visible/$client"; done
}

distribution() {
	put "$SCRATCH/system/etc/os-release" "ID=$1"
}

uses_gcc() {
	expect 0 cudaenv check 12.4 --json
	same "$(json "j['host_compiler']['path']")" "$ROOT/compilers/gcc-$1/bin/g++"
}

@test "the newest gcc that fits comes from apt, dnf or zypper, and can be repaired and moved" {
	local family
	for family in debian rhel fedora suse; do
		distribution $family
		rm -rf "$ROOT"
		expect 0 cudaenv install 12.4.1 --profile minimal
		contains "$err" "installing gcc 9 from the distribution's packages"
		uses_gcc 9
		same "$(find "$ROOT/compilers" -name 'libc.so.6' -o -xtype l)" ""
		same "$(cat "$ROOT"/compilers/gcc-9/system/libm.so)" 'INPUT(-l:libm.so.6)'
		rm -rf "$ROOT"/store/*
		expect 0 cudaenv verify --repair
		uses_gcc 9
	done
	mv "$ROOT" "$SCRATCH/moved"
	ROOT=$SCRATCH/moved CUDAENV_ROOT=$SCRATCH/moved uses_gcc 9
	lacks "$(<"$FAKE_CLIENT_LOG")" sudo
}

@test "conda comes before the distribution, which is not asked when offline or turned off" {
	distribution debian
	CUDAENV_DISTRIBUTION_GCC=false expect 3 cudaenv install 12.4.1 --profile minimal
	CUDAENV_OFFLINE=true expect 3 cudaenv install 12.4.1 --profile minimal
	use_fake_conda
	expect 0 cudaenv install 12.4.1 --profile minimal
	uses_gcc 10
	absent "$FAKE_CLIENT_LOG"
}

@test "where the distribution has none that fits, the error names the way out" {
	distribution debian
	FAKE_CLIENT_GCC=14 expect 3 cudaenv install 12.4.1 --profile minimal
	contains "$err" "the distribution has no g++-10"
	contains "$err" "install micromamba"
	absent "$ROOT/compilers/gcc-10"
}

@test "a mirror carries a compiler to a machine with no conda client, also for a lock" {
	use_fake_conda
	project . 12.4.1 'profile = minimal' 'gcc = 10'
	expect 0 cudaenv lock
	expect 0 cudaenv mirror "$SCRATCH/disk" 12.4.1 --profile minimal --with gcc@10
	expect 0 cudaenv mirror "$SCRATCH/disk"
	contains "$out" "nothing was missing"
	rm -rf "$ROOT"
	export CUDAENV_CONDA=/nowhere
	serve "$SCRATCH/disk"
	expect 0 cudaenv install --locked
	uses_gcc 10

	rm -rf "$ROOT"
	echo >>"$(echo "$SCRATCH"/disk/gcc/*/*.conda)"
	CUDAENV_MIRROR=$SCRATCH/disk expect 1 cudaenv install --locked
	contains "$err" "checksum mismatch"
}

@test "missing integer types are put down to gcc only from 13" {
	local major
	put log 'a.h(4): error: identifier "uint32_t" is undefined' 'a.h(5): error: identifier "uint64_t" is undefined'
	given 13.0
	project . 13.0
	for major in 12 13; do
		pretend_gcc $major
		rm -rf "$ROOT/hosts"
		expect $((major - 12)) cudaenv doctor --json --log log
	done
	same "$(json "len(j['findings']), *j['findings'][0]['remedy'][0]")" '1 cudaenv add gcc@12 export_cc=true'
}

@test "what the authors tested is chosen if the distribution is likely to have its gcc" {
	rm "$SCRATCH/visible/g++"
	pretend_gcc 14
	put a.cu '__global__ void f() {}'
	put Dockerfile 'FROM nvidia/cuda:12.1.1-devel'
	mkdir .git
	recommends 13.0
	distribution debian
	recommends 12.1
	put Dockerfile 'FROM nvidia/cuda:11.8.0-devel'
	recommends 13.0
}

@test "runs that wait for a compiler fetch it once" {
	local run runs=()
	distribution debian
	project . 12.4.1 'profile = minimal'
	for run in 1 2 3 4; do
		cudaenv run true 2>"said-$run" 3>&- &
		runs+=($!)
	done
	for run in "${runs[@]}"; do wait "$run"; done
	same "$(cat said-* | grep -c 'installing gcc') $(cd "$ROOT/compilers" && echo gcc*)" '1 gcc-9'
}

@test "Oracle Linux has Enterprise Linux's packages" {
	put "$SCRATCH/system/etc/os-release" 'ID="ol"' 'ID_LIKE="fedora"' 'PLATFORM_ID="platform:el9"'
	expect 0 cudaenv install 12.4.1 --profile minimal
	contains "$(<"$FAKE_CLIENT_LOG")" gcc-toolset-9
}

@test "zypper's status 104 leads to the next older gcc" {
	distribution suse
	expect 0 cudaenv install 12.4.1 --profile minimal
	same "$(grep -o 'gcc[0-9]*-c++' "$FAKE_CLIENT_LOG" | xargs)" 'gcc10-c++ gcc9-c++'
}

@test "a dnf without its download plugin is named, with the cure" {
	distribution rhel
	rm "$SCRATCH/visible/dnf"
	program "$SCRATCH/visible/dnf" 'echo "No such command: download. Please use /usr/bin/dnf --help"' 'exit 1'
	expect 3 cudaenv install 12.4.1 --profile minimal
	contains "$err" "run 'sudo dnf install dnf-plugins-core'"
}
