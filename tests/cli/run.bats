#!/usr/bin/env bats
# 'run' passes everything through, and explains a failure; so does 'doctor --log'.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_SOURCES=nvidia
	project . 13.0 'profile = minimal'
	expect 0 cudaenv install
}

@test "input, output and status pass through" {
	head -c 5000000 /dev/urandom >noise
	# shellcheck disable=SC2094
	cudaenv run cat <noise | cmp - noise
	expect 42 cudaenv run sh -c 'echo out; echo err >&2; exit 42'
	same "$out|$err" 'out|err'
	same "$(cudaenv run sh -c 'for n in 1 2 3; do echo $n; echo $n >&2; done' 2>&1 | tr -d '\n')" 112233
	same "$(cudaenv run yes | head -n 1)" y
	expect 127 cudaenv run no-such-program
	expect 126 cudaenv run ./.cudaenv
	expect 2 cudaenv run --fox true
}

@test "signals pass through, both ways" {
	same "$(python3 -c 'import subprocess; print(subprocess.run(["cudaenv", "run", "sh", "-c", "kill -USR1 $$"]).returncode)')" -10
	cudaenv run sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep 0.05; done' 3>&- &
	await test -e ready
	kill -TERM $!
	expect 9 wait $!
	same "$(trap '' HUP && cudaenv run grep SigIgn /proc/self/status)" "$(trap '' HUP && grep SigIgn /proc/self/status)"
}

@test "what the command leaves running does not hold it up, and keeps its output" {
	cudaenv run sh -c '(while [ ! -e go ]; do sleep 0.05; done; echo late) &' >log 2>&1 3>&-
	touch go
	await grep -q late log
}

@test "on a terminal, the command has one too" {
	put rc "PS1='READY\$((++n))>'"
	expect 0 python3 "$LIB/terminal.py" bash --rcfile rc -i <<<'cudaenv run sh -c "test -t 0 -a -t 1 -a -t 2 && stty size <&1 && printf \"\\033[31mred\\n\""'
	contains "$out" $'50 2000\n\033[31mred\n'
}

# explains CODE REMEDY LINE...: and 'doctor --log' says the same as 'run'.
explains() {
	put log 'make: Entering directory' "${@:3}" 'make: *** [Makefile:2: all] Error 1'
	expect 1 cudaenv doctor --json --log log
	same "$(json "*(f['code'] for f in j['findings']), '|', *(w for c in j['findings'][0]['remedy'] for w in c)")" "$1 |${2:+ cudaenv $2}"
	message=$(json "j['findings'][0]['message']")
	expect 2 cudaenv run sh -c 'cat log >&2; exit 2'
	contains "$err" "cudaenv: error: $message"
}

no_guess() {
	put log "$@"
	expect 0 cudaenv doctor --log - <log
	contains "$out" 'no known cause was found'
}

@test "another release" {
	explains wrong-release 'add version=12.10' "nvcc fatal   : Unsupported gpu architecture 'compute_61'"
	same "$message" 'the build asks for sm_61, which 13.0 dropped, and this is CUDA 13.0.2'
	explains wrong-release 'add version=11.8' 'a.cu(3): error: texture is not a template'
	explains wrong-release 'add version=12.10' $'a.cpp:9:4: error: \xe2\x80\x98struct cudaDeviceProp\xe2\x80\x99 has no member named \xe2\x80\x98clockRate\xe2\x80\x99'
	explains wrong-release 'add version=12.10' 'a.cu(1): error: namespace "cub" has no member "Sum"'
	explains wrong-release 'add version=12.4' '/usr/bin/ld: cannot find -lnvToolsExt'
	explains wrong-release 'add version=12.10' 'The detected CUDA version (13.0) mismatches the version that was used to compile' 'PyTorch (12.1). Please'
	project . 12.1 'profile = minimal'
	expect 0 cudaenv install
	explains wrong-release 'add version=13.0' "ptxas fatal   : Value 'sm_120a' is not defined for option 'gpu-name'"
	explains wrong-release 'add version=13.0' 'a.cu:1:10: fatal error: cuda_fp4.h: No such file or directory'
	explains wrong-release 'add version=13.0' 'Could NOT find CUDAToolkit: Found unsuitable version "12.1.105", but required' '  is at least "12.3"'
	fake_driver 12080 '120:RTX 5090' 570.26
	explains wrong-release '' "nvcc fatal   : Unsupported gpu architecture 'compute_35'"
	contains "$err" 'the RTX 5090'
}

@test "something missing" {
	explains missing-component 'add cusparse' $'a.cu:1:10: \033[01;31m\033[Kfatal error: \033[m\033[Kcusparse.h: No such file or directory\r'
	explains missing-component 'add cudnn@9 cublas' 'ld: cannot find -lcudnn: No such file or directory' 'ld: cannot find -lcublas'
	explains missing-component 'add npp' '  Target "a" links to:' '    CUDA::nppicc' '  but the target was not found.'
	explains missing-component 'add nccl' 'CMake Error at x:1' '  Could NOT find NCCL (missing: NCCL_LIBRARY)'
	explains missing-component 'add gdb' '/bin/sh: 1: cuda-gdb: not found'
	explains not-on-search-path 'add search_path=true' 'a.cpp:1:10: fatal error: cuda_runtime.h: No such file or directory'
	explains fixed-path 'add redirect=true' 'make: /usr/local/cuda-10.2/bin/nvcc: No such file or directory'
	explains library-missing 'add cublas' './a: error while loading shared libraries: libcublas.so.13: cannot open shared object file'
	rm .cudaenv
	explains no-toolkit 'install auto cudaenv global auto' '/bin/sh: 1: nvcc: not found'
}

@test "compilers, targets and mixtures" {
	explains host-compiler 'add export_cc=true' 'host_config.h:143:2: error: #error -- unsupported GNU version!'
	explains host-compiler '' '/usr/bin/gcc-6: No such file or directory' 'nvcc fatal   : Failed to preprocess host compiler properties.'
	explains no-target 'add arch=8.0+PTX' '  File "cpp_extension.py", line 1, in _get_cuda_arch_flags' 'IndexError: list index out of range'
	explains mixed-toolkits '' 'a.stub.c:1: error: macro "__cudaLaunch" requires 2 arguments, but only 1 given'
	explains no-code-for-gpu '' 'CUDA error: no kernel image is available for execution on the device'
}

@test "an error in the user's own code gets no guess" {
	no_guess 'a.cu(3): error: identifier "cudaMaloc" is undefined' 'a.cu:1:10: fatal error: mine.h: No such file or directory' \
		'ld: cannot find -lboost' 'a.cu(9): error: class "Gpu" has no member "clockRate"' 'sh: 1: frobnicate: not found' \
		'IndexError: list index out of range' 'libfoo.so.1: cannot open shared object file' 'g++ -I/usr/local/cuda/include -c a.cpp' \
		'-- Could NOT find NCCL (missing: NCCL_LIBRARY)' "a.cpp:1:1: error: 'cudaMallocAsync' was not declared in this scope"
	expect 2 cudaenv run --fix sh -c 'cat log; echo once >>count; exit 2'
	same "$err$(<count)" once
	expect 0 cudaenv run sh -c 'echo "ld: cannot find -lcublas"'
	same "$err" ''
	expect 1 cudaenv doctor --log nowhere
	contains "$err" hint:
}

@test "--fix applies one cure after another, and says so" {
	program build \
		'[ "${CUDAENV_ACTIVE%%.*}" = 12 ] || { echo "nvcc fatal : Unsupported gpu architecture '\''compute_61'\''"; exit 1; }' \
		'for h in npp.h cudnn.h; do [ -e "$CUDA_HOME/include/$h" ] || { echo "fatal error: $h: No such file"; exit 1; }; done' \
		'/opt/cuda-9.2/bin/nvcc --version'
	local before
	before=$(snapshot .)
	expect 1 cudaenv run ./build
	same "$(snapshot .)" "$before"
	expect 0 sh -c 'cudaenv run --fix ./build >&2'
	contains "$err" V12.10.0
	same "$(sed -n 's/^cudaenv: adding \(.*\), to try again/\1/p' <<<"$err" | tr '\n' ' ')" 'version=12.10 npp cudnn@9 redirect=true '
}

@test "--fix ends, and takes nothing from the log into a command" {
	expect 1 cudaenv run --fix sh -c 'echo once >>count; echo "unsupported GNU version" >&2; exit 1'
	same "$(wc -l <count)" 2
	put log 'fatal error: $(touch x).h: No such file' 'ld: cannot find -lnppi_;touch_x' "Unsupported gpu architecture 'compute_61;touch x'"
	expect 1 cudaenv run --fix sh -c 'cat log; exit 1'
	same "$(tail -n 1 .cudaenv)" 'components = npp'
	absent x
}

@test "only the end of a long output is kept" {
	expect 1 cudaenv run sh -c 'echo "ld: cannot find -lcublas"; yes | head -c 3000000; echo "ld: cannot find -lcufft"; exit 1'
	contains "$err" 'cudaenv add cufft'
	lacks "$err" cublas
}

@test "a failure on either output is explained, wherever that output goes" {
	program on-stdout 'echo "ld: cannot find -lcufft"; exit 3'
	program on-stderr './on-stdout >/dev/stderr'
	local route
	for route in './on-stdout >file' './on-stdout >>file' './on-stdout | cat' './on-stdout >/dev/null' \
		'./on-stdout >/dev/null <&-' './on-stderr >&-' './on-stderr >/dev/full'; do
		expect 3 bash -o pipefail -c "cudaenv run $route"
		contains "$err" 'cudaenv add cufft'
	done
	# Opening /dev/stderr empties the file.
	expect 3 sh -c '{ echo earlier; cudaenv run ./on-stderr; } >log 2>&1'
	contains "$(tr -d '\0' <log)" 'cudaenv add cufft'
	mv on-stdout build.sh
	on_terminal '' cudaenv run ./build.sh
	contains "$out" 'cudaenv add cufft'
}

@test "output that arrives just after a terminal's hangup is passed on" {
	on_terminal '' env FAULT=early-hangup LD_PRELOAD="$HELPERS/faults.so" cudaenv run --no-check echo 'last words'
	same "$out" 'last words'
}

@test "what a file held before the command is not explained" {
	put log 'ld: cannot find -lcufft'
	expect 1 sh -c 'cudaenv run sh -c "echo mine; exit 1" >>log'
	same "$err" ''
	expect 1 sh -c 'cudaenv run sh -c "printf l; exit 1" 1<>log'
	same "$err" ''
}

# fixes STATUS TRIES SCRIPT: in SCRIPT, "$@" runs a command under --fix that fails until it has cuFFT.
fixes() {
	project . 13.0 'profile = minimal'
	rm -rf tries got "$ROOT"
	expect "$1" bash -o pipefail -c "$3" bash cudaenv run --fix sh -c \
		'echo >>tries; eval "$0"; [ -e "$CUDA_HOME/include/cufft.h" ] || { echo "ld: cannot find -lcufft" >&2; exit 4; }'
	same "$(wc -l <tries)" "$2"
	contains "$(<.cudaenv)" cufft
}

@test "--fix repeats a command only if it can have the same input again" {
	put source skipped wanted
	fixes 0 2 '{ read -r _; "$@" "cat >got"; } <source'
	same "$(<got)" wanted
	fixes 0 2 '"$@" "cat <&7 >got" 7<source'
	same "$(<got)" "$(<source)"
	fixes 0 2 'echo unread | "$@" :'
	fixes 0 2 'mkfifo idle; "$@" : <>idle'
	fixes 4 1 'echo data | "$@" "cat >got"'
	contains "$err" 'run the command again: the cure is applied, but the first try may have used up its input'
	lacks "$err" 'to try again'
	fixes 4 1 '"$@" "echo late >idle; head -n 1 >got" <>idle'
	fixes 4 1 '"$@" "cat <&7 >got" 7< <(echo data)'
}

@test "--fix does not add a second try's output to the first's, except in a log" {
	fixes 4 1 '"$@" "echo data" >got'
	same "$(<got)" data
	contains "$err" "stdout already has the first try's output"
	fixes 4 1 '"$@" "echo data" | cat'
	same "$out" data
	fixes 0 2 '"$@" "echo data" 2>&1 | cat'
	fixes 0 2 '"$@" "echo data" >/dev/null'
	fixes 0 2 'python3 "'"$LIB"'/at_terminal.py" "" "$@" "echo data"'
}

@test "--with adds items for one command, and changes no project file" {
	project . 12.4 'profile = minimal'
	expect 0 cudaenv lock
	local before
	before=$(cat .cudaenv .cudaenv.lock)
	expect 0 cudaenv run --with 'cudnn@>=8,<9,cufft' --with=arch=8.0,9.0 sh -c 'ls "$CUDA_HOME/include/cufft.h" >/dev/null && echo "$CUDAENV_ACTIVE $CUDAARCHS"'
	same "$out" '12.4.1+cudnn8.9.7 80;90'
	lacks "$err" stale
	same "$(cat .cudaenv .cudaenv.lock)" "$before"
	expect 2 cudaenv run --with colour=red true
	expect 2 cudaenv run --with
	rm .cudaenv .cudaenv.lock
	put k.cu
	expect 0 cudaenv run --with cufft true
	absent .cudaenv
}

@test "--no-check validates nothing, and a toolkit's program is fetched on first use" {
	project . 12.1 'profile = minimal'
	expect 0 cudaenv run --no-check cuda-gdb
	same "$out" "$ROOT/versions/12.1.1/bin/cuda-gdb"
	lacks "$err" kernel
	lacks "$err" validating
	same "$(tr '\n' '|' <.cudaenv)" '12.1|profile = minimal|'
}

@test "outside a project, a toolkit's program is fetched with what it needs, and no file is written" {
	rm .cudaenv
	own_mirror
	edit_release 13.0.2 'replace("cuda_cuobjdump", {"bin/cuobjdump": SCRIPT}); replace("cuda_nvdisasm", {"bin/nvdisasm": SCRIPT})'
	expect 0 cudaenv run --no-check cuobjdump
	contains "$out" "$ROOT/versions/"
	[[ -x ${out%/*}/nvdisasm ]]
	absent .cudaenv
}

@test "before 11.8, profiler_api brings the part that has its header" {
	own_mirror
	python3 "$LIB/fake_mirror.py" release "$CUDAENV_MIRROR" 11.4.4
	edit_release 11.4.4 'manifest["cuda_nvprof"] = {"name": "cuda_nvprof", "version": release}; replace("cuda_nvprof", {"include/cuda_profiler_api.h": ""})'
	project . 11.4 'profile = minimal'
	expect 0 cudaenv run --no-check --with profiler_api sh -c 'ls "$CUDA_HOME/include/cuda_profiler_api.h"'
	CUDAENV_MIRROR=$SCRATCH/nowhere expect 0 cudaenv run --no-check --with profiler_api true
	lacks "$err" installing
}

@test "a comment that cudaenv wrote goes with its reason, and the user's own stays" {
	rm .cudaenv
	put k.cu '#include <cufft.h>'
	expect 0 cudaenv run true
	contains "$(cat .cudaenv)" '# cudaenv: k.cu:1'
	echo '# mine' >>.cudaenv
	expect 0 cudaenv add curand
	contains "$(cat .cudaenv)" '# cudaenv: k.cu:1'
	expect 0 cudaenv remove cufft
	expect 0 cudaenv add version=12.4 retarget=false
	same "$(grep '^#' .cudaenv)" '# mine'
}
