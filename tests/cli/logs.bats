#!/usr/bin/env bats
# Each kind of lead in a failed build's log: its finding, and that its hint is one that helps.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_SOURCES=nvidia
	fake_driver 12040 '89:RTX 4090'
	pin 12.1
}

pin() {
	project . "$1" 'profile = minimal' "${@:2}"
	expect 0 cudaenv install --no-check
}

# shows CODE LINE...: the log has that one finding. If its hint is a command, that installs, changes
# the pin, and leaves a toolkit that this driver runs.
shows() {
	local before remedy
	put log "${@:2}"
	expect 1 cudaenv doctor --json --log log
	read -r -a remedy <<<"$(json "*(f['code'] for f in j['findings']), *(w for c in j['findings'][0]['remedy'] for w in c)")"
	[[ ${remedy[0]} == "$1" && ${remedy[1]-cudaenv} == cudaenv ]] || fail "not $1 alone for: ${*:2}" "$out"
	[[ ${remedy[2]-} == add ]] || return 0
	before=$(<.cudaenv)
	expect 0 "${remedy[@]:1}" --no-check
	[[ $(<.cudaenv) != "$before" ]] || fail "the hint changed nothing: ${remedy[*]}"
	[[ $(cudaenv current --short) != 13* ]] || fail "the driver cannot run what the hint chose: ${remedy[*]}"
	echo "$before" >.cudaenv
}

shows_nothing() {
	put log "$@"
	expect 0 cudaenv doctor --log log
	contains "$out" 'no known cause was found'
}

@test "names that another release has" {
	shows wrong-release "t.c:2:9: error: 'CU_TARGET_COMPUTE_20' undeclared here (not in a function)"
	shows wrong-release 'k.cu(1): error: identifier "cudaStreamGetDevice" is undefined'
	shows wrong-release "a.o: undefined reference to \`cusparseScsrsv2_solve'"
	shows wrong-release "nvcc fatal   : Unknown option '--compress-mode=size'"
	shows wrong-release 'k.cu(3): error: calling a __host__ function("cudaDeviceSynchronize") from a __global__ function("k") is not allowed'
	shows wrong-release "__clang_cuda_texture_intrinsics.h:696:13: error: no template named 'texture'"
	shows wrong-library 'k.cu(6): error: identifier "cudnnSetRNNDescriptor_v6" is undefined'
	shows_nothing 'k.cu(1): error: namespace "thrust" has no member class "unary_function"' \
		"nvcc fatal   : Unknown option '-fPIC'"
}

@test "a build's own check of the release" {
	shows wrong-release 'RuntimeError: This package is only supported on CUDA 12.3 and above.'
	shows wrong-release '  Unsupported cuda toolkit version: `12.1`.'
	shows wrong-release "RuntimeError: ('The detected CUDA version (%s) mismatches the version that was used to compilePyTorch (%s). Please make sure to use the same CUDA versions.', '12.1', '11.8')"
	shows probe-failed 'ERROR: failed checking for nvcc.'
	shows_nothing 'error: CUDA 11.6 or later is required' '  Unsupported cuda toolkit version: `11.2`.'
}

@test "no hint names a release that the driver cannot run" {
	shows wrong-release 'k.cu(1): error: identifier "cudaMemDiscardBatchAsync" is undefined'
	same "$(json "j['findings'][0]['remedy']")" '[]'
	shows wrong-release "nvcc fatal   : Unsupported gpu architecture 'compute_20'"
	same "$(json "j['findings'][0]['remedy']")" '[]'
}

@test "targets and compilers" {
	shows target-too-low 'k.cu(1): error: no instance of overloaded function "atomicAdd" matches the argument list' \
		'            argument types are: (double *, double)'
	shows target-too-low "ptxas k.ptx, line 9; error   : Feature 'cp.async' requires .target sm_80 or higher"
	shows warp-call-without-sync 'k.cu(1): error: identifier "__shfl_down" is undefined'
	shows no-target "CUDA_ARCHITECTURES is set to \"native\", but no GPU was detected."
	shows host-compiler '/usr/include/c++/100/type_traits(1): error: type name is not allowed'
	shows host-compiler '/usr/lib/gcc/x86_64-linux-gnu/13/include/amxtileintrin.h(42): error: identifier "__builtin_ia32_ldtilecfg" is undefined'
	shows clang-path 'clang: error: cannot find CUDA installation; provide its path via --cuda-path'
	shows_nothing '/usr/include/c++/12/bits/stl_vector.h(88): error: incomplete type is not allowed'
}

@test "a toolkit that the build does not find" {
	shows not-on-search-path 'Makefile:2: *** where is CUDA? set CUDA_ROOT.  Stop.'
	shows not-on-search-path 'make: /bin/nvcc: No such file or directory'
	shows not-on-search-path 'ld: warning: libcuda.so.1, needed by libback.so, not found'
	shows fixed-path "FileNotFoundError: [Errno 2] No such file or directory: '/usr/local/cuda/bin/nvcc'"
	shows fixed-path '/bin/sh: 1: /site/cuda-9.1/bin/nvcc: not found'
	shows not-on-search-path 'CMake Error at FindCUDA.cmake:715 (message):' '  Specify CUDA_TOOLKIT_ROOT_DIR'
	shows not-on-search-path 'a.c:1:10: fatal error: cuda_runtime.h: Datei oder Verzeichnis nicht gefunden'
	shows missing-component 'ld: cannot find -lcublas'
	shows missing-component 'a.cu:1:10: fatal error: nvjpeg.h: No such file or directory'
	same "$(json "j['findings'][0]['remedy']")" '[]'
	pin 12.1 'redirect = true' 'search_path = true'
	shows fixed-path 'bash: line 1: /usr/local/cuda-12.1/bin/nvcc: No such file or directory'
	same "$(json "j['findings'][0]['remedy']")" '[]'
	shows_nothing 'Makefile:2: *** set CUDA_ROOT.  Stop.'
}

@test "programs that do not load or run" {
	shows no-code-for-gpu 'CUDA error at e.cu:3: invalid device function'
	shows shadowed-library 'libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1, version libnvJitLink.so.12'
	shows framework-mismatch 'ValueError: Unknown CUDA arch (8.9) or GPU not supported'
	shows_nothing 'CUDA error at e.cu:3: initialization error'
	fake_driver 11080 70:V100 520.61
	shows driver-too-old 'CUDA error at e.cu:3: initialization error'
}

@test "a log that shows no cause is read with what doctor knows of the machine" {
	fake_driver 11080 70:V100 520.61
	shows driver-too-old 'the GPU test failed'
	contains "$(cudaenv doctor --log log)" 'the log does not say why'
	shows_nothing 'a.c:1: error: expected ;'
}

@test "search_path sets the other names for the toolkit, and only on request" {
	local home=$ROOT/versions/12.1.1
	expect 1 cudaenv exec printenv CUDA_ROOT
	pin 12.1 'search_path = true'
	same "$(CPATH=/mine cudaenv exec sh -c 'echo $CUDA_ROOT $CUDA_INSTALL_PATH $CPATH $LIBRARY_PATH')" \
		"$home $home /mine:$home/include $home/lib64:$home/lib64/stubs"
	lacks "$(cudaenv run printenv LD_LIBRARY_PATH)" stubs
}
