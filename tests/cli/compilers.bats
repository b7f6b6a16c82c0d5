#!/usr/bin/env bats
# Pairing a toolkit with a host compiler, with fake compilers.

load ../lib/common

# fake_gcc DIR SUFFIX MAJOR
fake_gcc() {
	mkdir -p "$1"
	printf '#!/bin/sh\necho "#define __GNUC__ %s"\n' "$3" | tee "$1/gcc$2" >"$1/g++$2"
	chmod +x "$1/gcc$2" "$1/g++$2"
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	hide_programs 'gcc*' 'g++*' 'clang*'
	BIN=$SCRATCH/visible
	local release
	for release in 12.4.1 13.0.2; do
		edit_release $release 'replace("cuda_nvcc", {"include/crt/host_config.h": "#if __GNUC__ > 12\n#error -- unsupported GNU version\n"})'
		mv "$SCRATCH/mirror/cuda/redist/cuda_nvcc/cuda_nvcc-"{edited,$release}.tar.xz
		sed -i "s/cuda_nvcc-edited/cuda_nvcc-$release/" "$SCRATCH/mirror/cuda/redist/redistrib_$release.json"
	done
	fake_gcc "$BIN" "" 14
	given 12.4 13.0
}

chosen() {
	expect 0 cudaenv check "$@" --json
	json "j['host_compiler']['path']"
}

@test "a default that fits is used without being named" {
	fake_gcc "$BIN" "" 11
	fake_gcc "$BIN" -12 12
	same "$(chosen 13.0)" "$BIN/g++"
	lacks "$(cudaenv exec 13.0 env)" g++
}

@test "otherwise the newest that fits is named to nvcc and CMake, and to nothing else" {
	fake_gcc "$BIN" -10 10
	fake_gcc "$BIN" -13 13
	fake_gcc "$SCRATCH/system/opt/rh/gcc-toolset-12/root/usr/bin" "" 12
	local cxx=$SCRATCH/system/opt/rh/gcc-toolset-12/root/usr/bin/g++
	same "$(chosen 13.0)" "$cxx"
	same "$(cudaenv exec 13.0 sh -c 'echo "$NVCC_CCBIN|$CUDAHOSTCXX|$CC$CXX|$(command -v gcc)"')" "$cxx|$cxx||$BIN/gcc"
	same "$(cudaenv exec 12.4 sh -c '"${CUDAENV_HOST_PATH%:}/gcc"')" "#define __GNUC__ 12"
	same "$(cudaenv exec 12.4 printenv NVCC_PREPEND_FLAGS)" "-ccbin=$cxx"
	same "$(sh -c ". '$ROOT/env/13.0.2.sh' && echo \$NVCC_CCBIN")" "$cxx"
}

@test "the project's gcc wins, and export_cc also sets CC and CXX" {
	fake_gcc "$BIN" -10 10
	fake_gcc "$BIN" -12 12
	CUDAENV_GCC=10 expect 0 cudaenv exec 13.0 printenv NVCC_CCBIN
	same "$out" "$BIN/g++-10"
	project . "version = 13.0" "gcc = 10" "export_cc = true"
	same "$(CUDAENV_GCC=12 cudaenv exec sh -c 'echo $CC $CXX $NVCC_CCBIN')" "$BIN/gcc-10 $BIN/g++-10 $BIN/g++-10"
	project . "version = 13.0" "gcc = 11"
	expect 126 "$ROOT/shims/nvcc" --version
	contains "$err" "gcc 11 is asked for, but is not installed"
	project . "version = 13.0" "gcc = 14"
	expect 3 cudaenv check
	contains "$err" "it accepts gcc up to 12"
}

@test "an inherited CUDAHOSTCXX is replaced only while a toolkit rejects it" {
	fake_gcc "$BIN" -10 10
	fake_gcc "$BIN" -12 12
	same "$(CUDAHOSTCXX=$BIN/g++-10 cudaenv exec 13.0 printenv CUDAHOSTCXX)" "$BIN/g++-10"
	export CUDAHOSTCXX=$BIN/g++
	same "$(cudaenv exec 13.0 printenv CUDAHOSTCXX)" "$BIN/g++-12"
	same "$(cudaenv exec 13.0 cudaenv exec system printenv CUDAHOSTCXX)" "$BIN/g++"
}

@test "with nothing that fits, the package is named; installing it is enough" {
	mkdir "$SCRATCH/system/etc"
	echo ID=debian >"$SCRATCH/system/etc/os-release"
	export CUDAENV_DISTRIBUTION_GCC=false
	expect 3 cudaenv global 13.0
	contains "$err" "cannot use gcc 14.0.0 (it accepts gcc up to 12)"
	contains "$err" "sudo apt install g++-12"
	contains "$err" "--with gcc@12"
	fake_gcc "$BIN" -12 12
	expect 0 cudaenv global 13.0
	lacks "$(<"$FAKE_LOG")" allow-unsupported
}

@test "the glibc mend is in the toolkit only, is recorded, and can be turned off" {
	fake_gcc "$BIN" "" 12
	local header=$ROOT/versions/12.4.1/include/crt/math_functions.h
	contains "$(<"$header")" "sinpi(double x) __CUDAENV_GLIBC_2_41;"
	same "$(grep -rl CUDAENV "$ROOT/store" || :)" ""
	expect 0 cudaenv check 12.4
	contains "$out" "mended for newer glibc"
	CUDAENV_GLIBC_FIX=off given 12.4.1
	lacks "$(<"$header")" CUDAENV
	given 12.4.1
	contains "$(<"$header")" CUDAENV
}
