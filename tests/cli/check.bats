#!/usr/bin/env bats
# Validation's logic, with fake toolkits and a stand-in driver.

load ../lib/common

@test "ran means right numbers on every GPU" {
	fake_driver 12040 "90:H100,89:L4"
	given 12.4
	expect 0 cudaenv check 12.4 --json --require-gpu
	same "$(json "j['toolkit'], j['verdict'], j['findings']")" "12.4.1 ran []"
	same "$(json "j['gpus'][1]")" "{'name': 'L4', 'sm': 89, 'native': True, 'ptx': True}"
	same "$(json "*j['versions'].values()")" "12.4.1 12.4 12.4 12.4 550.54.15"
	contains "$(<"$FAKE_LOG")" "code=[sm_89,compute_89] -gencode=arch=compute_90,code=[sm_90,compute_90]"
}

@test "no driver, no GPU and an old driver are told apart" {
	given 13.0
	if ! has_real_driver; then
		expect 0 cudaenv check 13.0 --json
		same "$(json "j['verdict'], j['findings'][0]['code']")" "compiled no-driver"
	fi
	fake_driver 13000 90:H100
	CUDA_VISIBLE_DEVICES='' expect 0 cudaenv check 13.0 --json
	same "$(json "j['verdict'], j['findings'][0]['code']")" "compiled no-gpu"
	CUDA_VISIBLE_DEVICES='' expect 3 cudaenv check 13.0 --require-gpu
	CUDA_VISIBLE_DEVICES='' expect 3 cudaenv global 13.0 --require-gpu
	fake_driver 12040 90:H100
	expect 3 cudaenv check 13.0 --json
	same "$(json "j['verdict'], j['stage'], j['findings'][0]['code']")" "failed driver driver-too-old"
	lacks "$(<"$FAKE_LOG")" run
}

@test "each kind of failure has its stage and code" {
	given 12.4
	failure() {
		expect 3 env "$1" cudaenv check 12.4 --json
		same "$(json "j['stage'], j['findings'][0]['code']")" "$2"
	}
	fake_driver 12040 90:H100
	failure 'FAKE_RUN=wrong\t0\telement 1 is 2, not 3' "compare wrong-results"
	failure 'FAKE_RUN=error\t46\tbusy' "run run-failed"
	failure FAKE_RUNTIME=/usr/lib/libcudart.so.12 "load shadowed-library"
	failure FAKE_INIT=34 "driver stub-on-library-path"
	failure FAKE_INIT=803 "driver driver-library-mismatch"
	failure FAKE_GPUS=35:K40 "driver gpu-too-old"
	failure "FAKE_NVCC_ERROR=mathcalls.h(79): error: exception specification is incompatible" "compile glibc-headers"
	failure "FAKE_NVCC_ERROR=#error -- unsupported GNU version!" "compile host-compiler"
}

@test "a toolkit that is older than the GPU is validated through PTX, and the cost is named" {
	given 12.4
	fake_driver 12080 120:B
	expect 0 cudaenv check 12.4 --json
	same "$(json "j['verdict'], j['gpus'][0]['native'], j['gpus'][0]['ptx'], j['findings'][0]['code']")" "ran False True gpu-too-new"
	contains "$out" 'cuDNN and NCCL, may not work'
	FAKE_PTX='error\t222\tunsupported PTX' FAKE_RUN='error\t222\tunsupported PTX' expect 3 cudaenv check 12.4
}

@test "a failure shows the stage, the cause and the tool's first error" {
	given 12.4
	FAKE_NVCC_ERROR="check.cu(3): error: it broke" expect 3 cudaenv check 12.4
	contains "$err" "failed at the stage 'compile': the test program does not compile"
	contains "$err" "check.cu(3): error: it broke"
	contains "$err" "hint:"
}

@test "a PTX failure alone is a warning" {
	fake_driver 12010 90:H100
	given 12.4
	FAKE_PTX='error\t222\ttoo new' expect 0 cudaenv check 12.4 --json
	same "$(json "j['verdict'], j['gpus'][0]['ptx'], j['findings'][0]['code'], j['findings'][0]['severity']")" \
		"ran False ptx-jit-unavailable warning"
}

@test "a failed switch changes nothing, unless forced" {
	given 12.1 12.4
	cudaenv global 12.1
	cudaenv local 12.1
	rm "$ROOT/versions/12.4.1/nvvm/bin/cicc"
	expect 3 cudaenv global 12.4
	contains "$err" "lacks nvvm/bin/cicc"
	expect 3 cudaenv local 12.4
	CUDAENV_SHELL=bash expect 3 cudaenv shell 12.4
	same "$out$(cudaenv global) $(<.cudaenv)" "12.1.1 12.1"
	expect 0 cudaenv global 12.4 --force
	same "$(cudaenv global)" 12.4.1
}

@test "an install that fails validation says so with status 3" {
	FAKE_NVCC_ERROR=error expect 3 cudaenv install 12.4 --json
	same "$(json "j[0]['verdict']") $(installed)" "failed 12.4.1"
}

@test "a switch always runs the kernel, and recompiles only after a change" {
	fake_driver 12040 90:H100
	counts() { echo "$(grep -c -- '-c check.cu' "$FAKE_LOG") $(($(grep -cx run "$FAKE_LOG") / 2))"; }
	expect 0 cudaenv install 12.4
	cudaenv global 12.4
	cudaenv local 12.4
	same "$(counts)" "1 3"
	fake_driver 12040 90:H100 550.90.07
	cudaenv local 12.4
	same "$(counts)" "2 4"
	FAKE_GPUS=80:A100 cudaenv local 12.4
	same "$(counts)" "3 5"
	cudaenv check
	same "$(counts)" "4 6"
}

@test "exec validates once, and on failure warns and still runs" {
	fake_driver 12040 90:H100
	given 12.4
	export FAKE_RUN='wrong\t0\tno'
	expect 0 cudaenv exec 12.4 echo went on
	expect 0 cudaenv exec 12.4 echo went on
	same "$out $(grep -cx run "$FAKE_LOG")" "went on 1"
	contains "$err" "warning: CUDA 12.4.1 failed validation here"
	unset FAKE_RUN
	expect 0 cudaenv check 12.4
	expect 0 cudaenv exec 12.4 true
	same "$err" ""
	CUDA_VISIBLE_DEVICES=0 expect 0 cudaenv exec 12.4 true
	contains "$err" validating
}

@test "an architecture that the toolkit lacks is reported with the releases that have it" {
	fake_driver 12040 "90:H100,89:L4"
	given 12.4
	project . "version = 12.4" "arch = 8.0, 12.0"
	expect 0 cudaenv exec true
	contains "$err" "asks for sm_120, which CUDA 12.4.1 cannot compile for; use CUDA 12.8 to"
	project . "version = 12.4" "arch = native"
	same "$(cudaenv exec printenv CUDAARCHS TORCH_CUDA_ARCH_LIST)" $'90;89\n9.0;8.9'
}

# A cuBLAS that is large enough for the compiler to be worth a head start.
enlarge_cublas() {
	edit_release 12.4.1 'replace("libcublas", {"lib/ballast": __import__("os").urandom(21_000_000)})'
}

@test "the test program is compiled while the libraries still download, and only once" {
	enlarge_cublas
	export FAKE_LOG=$SCRATCH/nvcc.log
	serve "$SCRATCH/mirror"
	echo 'libcublas 1 stall 1000' >"$SERVER/faults"
	cudaenv install 12.4.1 >/dev/null 2>&1 3>&- &
	await grep -qs check.cu "$FAKE_LOG"
	absent "$ROOT/versions/12.4.1"
	kill $!
	wait $! || :

	rm "$FAKE_LOG"
	expect 0 cudaenv install 12.4.1
	contains "$err" 'the kernel compiled'
	contains "$err" 'read 21 MB'
	same "$(grep -c check.cu "$FAKE_LOG") $(grep -c check.o "$FAKE_LOG")" '1 3'
	absent "$ROOT/.cudaenv-staging"
}

@test "a failure during that head start is met again, and reported" {
	enlarge_cublas
	FAKE_NVCC_ERROR='check.cu(1): error: no such luck' expect 3 cudaenv install 12.4.1
	contains "$err" 'no such luck'
	expect 0 cudaenv uninstall 12.4.1
	expect 0 cudaenv gc
	edit_release 12.4.1 'manifest["cuda_nvcc"]["linux-x86_64"]["sha256"] = "0" * 64'
	expect 1 cudaenv install 12.4.1
	contains "$err" cuda_nvcc
	absent "$ROOT/versions/12.4.1"
}
