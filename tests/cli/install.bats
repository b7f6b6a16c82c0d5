#!/usr/bin/env bats
# Installing, extending and removing toolkits from a mirror.

load ../lib/common

@test "a toolkit gets the classic layout, its licences and a version.json" {
	expect 0 cudaenv install 12.4
	local home=$ROOT/versions/12.4.1
	same "$out" "installed CUDA 12.4.1 in $home"
	contains "$err" "$home/licenses"
	same "$(readlink "$home/lib64") $(readlink "$home/include")" "targets/x86_64-linux/lib targets/x86_64-linux/include"
	same "$(<"$home/lib64/libcudart.so")" 12.4.1
	same "$(<"$home/licenses/cuda_cudart/LICENSE")" "licence of cuda_cudart"
	out=$(<"$home/version.json")
	same "$(json "j['cuda']['version'], j['cuda_cccl']['version']")" "12.4.1 12.4.0"
	expect 0 cudaenv exec 12.4 pkg-config --cflags --libs cudart-12.4
	same "${out% }" "-I$home/targets/x86_64-linux/include -L$home/targets/x86_64-linux/lib -lcudart"
}

@test "each profile has more than the last, and none has the driver" {
	local home=$ROOT/versions/12.4.1
	given 12.4
	absent "$home/include/cublas_api.h"
	given 12.4.1 --profile default
	[[ -e $home/include/cublas_api.h ]]
	absent "$home/bin/cuda-gdb"
	given 12.4.1 --profile full
	[[ -x $home/bin/cuda-gdb && -e $ROOT/shims/cuda-gdb ]]
	same "$(find "$ROOT" -name 'libcuda.so.*' -o -name nvidia-smi)" ""
	given 12.4.1 --profile minimal
	[[ -x $home/bin/cuda-gdb ]]
	expect 2 cudaenv install 12.4 --with nvidia_driver
	contains "$err" "never installs"
}

@test "--with adds components in place, where the classic layout has them" {
	local home=$ROOT/versions/12.4.1
	given 12.4 --with cudnn@8
	echo mine >"$home/include/mine.h"
	expect 0 cudaenv install 12.4 --with cupti,nsight --with compat
	[[ -e $home/extras/CUPTI/include/cupti.h && -e $home/lib64/libcupti.so && -e $home/compat/libcuda.so.590.48.01 ]]
	[[ -e $home+cudnn8.9.7/extras/CUPTI/lib64/libcupti.so && -e $home+cudnn8.9.7/include/cudnn.h ]]
	absent "$home/include/cufft.h"
	same "$(<"$home/include/mine.h")" mine
	expect 0 cudaenv exec 12.4 ncu
	contains "$out" /nsight-compute-12.4.1/ncu
	expect 0 cudaenv exec 12.4 printenv LD_LIBRARY_PATH
	lacks "$out" compat
	expect 1 cudaenv install 12.4 --with cuptl
	contains "$err" "did you mean 'cupti'?"
}

@test "--with alone adds to the toolkit in use" {
	given 12.1 12.4
	cudaenv global 12.1 --no-check
	expect 0 cudaenv install --with gdb
	[[ -x $ROOT/versions/12.1.1/bin/cuda-gdb ]]
	absent "$ROOT/versions/12.4.1/bin/cuda-gdb"
}

@test "versions are compared as numbers, and found at run time" {
	own_mirror
	python3 "$LIB/fake_mirror.py" release "$SCRATCH/mirror" 19.2.0
	serve "$SCRATCH/mirror"
	given 12.1 12 '<12.4.1' latest
	same "$(installed)" "12.1.1 12.4.0 12.10.0 19.2.0"
}

@test "a second install contacts nothing, and shared archives are fetched once" {
	serve "$TEST_FAKE_MIRROR"
	given 12.4.0 12.4.1
	same "$(grep -c cuda_cccl- "$SERVER/log")" 1
	: >"$SERVER/log"
	given 12.4.1
	contains "$out" "installed already"
	same "$(<"$SERVER/log")" ""
}

@test "an unknown field or component never breaks a release" {
	edit_release 13.0.2 '
manifest["release_notes"] = [1, {"a": None}]
manifest["cuda_nvcc"]["linux-x86_64"].update(blake3="x", size=int(manifest["cuda_nvcc"]["linux-x86_64"]["size"]))
manifest["cuda_nvcc"]["linux-riscv64"] = 7
manifest["cuda_odd"] = {"version": 3, "linux-x86_64": {"relative_path": 4}}
replace("cuda_future", {"bin/future": SCRIPT})
replace("libfabric9", {"bin/fabric": SCRIPT})
manifest["libfabric9"]["license"] = "NVIDIA Driver"'
	given 13.0 --profile default
	absent "$ROOT/versions/13.0.2/bin/future"
	given 13.0.2 --profile full
	contains "$err" "leaving out a component"
	[[ -x $ROOT/versions/13.0.2/bin/future ]]
	absent "$ROOT/versions/13.0.2/bin/fabric"
}

@test "an unknown version says what there is, and changes nothing" {
	expect 1 cudaenv install 12.4 12.7
	contains "$err" "has no CUDA 12.7"
	contains "$err" "12.1.1, 12.4.0, 12.4.1, 12.10.0"
	expect 1 cudaenv install 12.4.9
	contains "$err" "versions --remote"
	expect 2 cudaenv install 12,4
	expect 1 cudaenv install banana
	expect 2 cudaenv install
	absent "$ROOT"
}

@test "an unreachable mirror is named, with the next step" {
	CUDAENV_MIRROR=$(closed_port) expect 1 cudaenv install 12.4
	contains "$err" "cannot fetch http://127.0.0.1"
	contains "$err" CUDAENV_MIRROR
	CUDAENV_MIRROR=/no/such expect 1 cudaenv install 12.4.1
	contains "$err" "the mirror '/no/such' is not a directory"
	absent "$ROOT"
}

@test "a wrong checksum publishes nothing, and tries no other source" {
	edit_release 12.4.1 'manifest["cuda_cudart"]["linux-x86_64"]["sha256"] = "0" * 64'
	serve "$SCRATCH/mirror"
	CUDAENV_SOURCES=nvidia,conda expect 1 cudaenv install 12.4
	contains "$err" "checksum mismatch for 'cuda_cudart'"
	lacks "$err" conda
	absent "$ROOT/store"
	absent "$ROOT/versions"
	absent "$ROOT/.cudaenv-staging"
}

@test "an old release is fetched as the runfile that the table names, and must match its digest" {
	own_mirror
	mkdir -p "$SCRATCH/mirror/cuda/11.2.2/local_installers"
	echo '#!/bin/sh' >"$SCRATCH/mirror/cuda/11.2.2/local_installers/cuda_11.2.2_460.32.03_linux.run"
	serve "$SCRATCH/mirror"
	expect 1 cudaenv install 11.2
	contains "$err" "expected SHA-256 0a2e477224af7f6003b49edfd2bfee07667a8148fe3627cfd2765f6ad72fa19d"
	expect 1 cudaenv install 9.0
	contains "$(<"$SERVER/log")" /cuda/9.0/Prod/local_installers/cuda_9.0.176_384.81_linux-run
	expect 1 cudaenv install 11.2.2 --runfile "$LIB/server.py"
	contains "$err" "not a makeself runfile"
	absent "$ROOT/versions"
}

@test "free space is checked before downloading" {
	edit_release 12.4.1 'manifest["cuda_nvcc"]["linux-x86_64"]["size"] = str(10**15)'
	serve "$SCRATCH/mirror"
	expect 1 cudaenv install 12.4.1
	contains "$err" "not enough space"
	lacks "$(<"$SERVER/log")" tar.xz
}

@test "--dry-run lists the downloads and changes nothing" {
	expect 0 cudaenv install 12.4 --dry-run --json
	same "$(json "*(c['name'] for c in j[0]['components'])")" "cuda_cccl cuda_cudart cuda_cupti cuda_nvcc cuda_nvrtc libcublas libcufft libcurand libcusolver libcusparse"
	absent "$ROOT"
}

@test "progress on a terminal shows bytes, rate and time left" {
	serve "$TEST_FAKE_MIRROR" --rate 400000
	TERM=xterm on_terminal '' cudaenv install --no-check 12.4
	[[ $out =~ [0-9]+\ k?B\ of\ [0-9]+\ kB,\ [0-9.]+\ k?B/s,\ .*\ left ]] || fail "$out"
}

@test "install warns before downloading what this machine cannot run" {
	fake_driver 12040 61:GTX
	expect 0 cudaenv install 13.0 --dry-run
	contains "$err" "too old for CUDA 13.0"
	contains "$err" "sm_61"
}

@test "versions lists what is here, and --remote whether each release can run" {
	expect 0 cudaenv versions --json
	same "$out" "[]"
	fake_driver 12040 90:H100
	expect 0 cudaenv install 12.1 12.4
	cudaenv global 12.1
	expect 0 cudaenv list --json
	same "$(json "*((t['name'], t['version'], t['source'], t['active'], t['verdict']) for t in j)")" \
		"('12.1.1', '12.1.1', 'nvidia', True, 'ran') ('12.4.1', '12.4.1', 'nvidia', False, 'ran')"
	same "$(json "j[0]['path']")" "$ROOT/versions/12.1.1"
	expect 0 cudaenv versions --remote --json
	same "$(json "*(r['runs'] for r in j)")" "yes yes yes yes without-ptx no"
	expect 0 cudaenv versions --remote 12.4
	[[ $out =~ cupti\ +default\ +[0-9]+\ k?B ]] || fail "$out"
	lacks "$out" driver
}

@test "auto is the newest release that the driver supports in full" {
	fake_driver 12040 90:H100
	given auto
	same "$(installed)" 12.4.1
}

@test "uninstall needs one toolkit, and says when it was the global one" {
	given 12.4.0 12.4.1
	cudaenv global 12.4.1 --no-check
	expect 1 cudaenv uninstall 12.4
	contains "$err" "12.4.0, 12.4.1"
	expect 0 cudaenv uninstall 12.4.1
	contains "$err" "was the global toolkit"
	same "$(installed) $(cudaenv global)" "12.4.0 system"
	absent "$ROOT/env/12.4.1.sh"
	expect 1 cudaenv uninstall 12.4.1
	expect 2 cudaenv uninstall ../..
	expect 0 cudaenv uninstall 12.4
	same "$(ls "$ROOT/shims")" nvcc # It stays, so that a build under way cannot slip to another nvcc.
}

@test "a root may have a blank in its name, but not a colon" {
	export CUDAENV_ROOT="$SCRATCH/my root"
	expect 0 cudaenv install 12.4
	expect 0 cudaenv exec 12.4 pkg-config --libs cudart-12.4
	contains "$out" 'my\ root/versions/12.4.1'
	CUDAENV_ROOT=$SCRATCH/a:b expect 1 cudaenv install 12.4
	contains "$err" colon
}
