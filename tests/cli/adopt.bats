#!/usr/bin/env bats
# Toolkits that are already on the machine.

load ../lib/common

# copy_toolkit VERSION DIR: a classic tree that cudaenv knows nothing of.
copy_toolkit() {
	CUDAENV_ROOT=$SCRATCH/maker CUDAENV_GLIBC_FIX=off given "$1"
	mkdir -p "$2"
	cp -R "$SCRATCH/maker/versions/$1"/* "$2"
	chmod -R u+w "$2"
}

@test "a system toolkit can be selected without adopting it, and an installed one wins" {
	copy_toolkit 13.0.2 "$SCRATCH/system/usr/local/cuda-13.0"
	same "$(cudaenv prefix 13)" "$SCRATCH/system/usr/local/cuda-13.0"
	expect 0 cudaenv global 13.0.2
	same "$(cudaenv global) $("$ROOT/shims/ptxas")" "local-13.0 $SCRATCH/system/usr/local/cuda-13.0/bin/ptxas"
	project . 13.0
	expect 0 cudaenv install
	absent "$ROOT/versions"
	given 13.0
	same "$(cudaenv prefix 13)" "$ROOT/versions/13.0.2"
}

@test "adopt merges aliases, reads any kind of version record, and changes nothing there" {
	local top=$SCRATCH/system
	copy_toolkit 13.0.2 "$top/usr/local/cuda-13.0"
	copy_toolkit 12.4.1 "$top/opt/cuda"
	copy_toolkit 12.1.1 "$top/usr/local/cuda-12.1"
	ln -s cuda-13.0 "$top/usr/local/cuda"
	ln -s cuda-13.0 "$top/usr/local/cuda-13"
	rm "$top/opt/cuda/version.json"
	echo '{"cuda": {"version": "12.1.20230823"}}' >"$top/usr/local/cuda-12.1/version.json"
	local before
	before=$(snapshot "$top")
	expect 0 cudaenv adopt
	expect 0 cudaenv adopt
	expect 0 cudaenv versions --json
	same "$(json "*(t['name'] + '=' + t['version'] + '=' + t['source'] for t in j)")" \
		"local-12.1=12.1=adopted opt-12.4=12.4=adopted local-13.0=13.0.2=adopted"
	expect 0 cudaenv exec opt-12.4 true
	expect 0 cudaenv uninstall opt-12.4 local-13.0
	contains "$out" "is untouched"
	same "$(snapshot "$top")" "$before"
}

@test "a name is checked, and can be pinned" {
	copy_toolkit 13.0.2 "$SCRATCH/site"
	expect 2 cudaenv adopt "$SCRATCH/site" --name cuda-13
	expect 2 cudaenv adopt "$SCRATCH/site" --name ../x
	CUDAENV_GLIBC_FIX=off expect 0 cudaenv adopt "$SCRATCH/site/bin/nvcc" --name site
	expect 1 cudaenv adopt "$SCRATCH/site" --name again
	expect 0 cudaenv local site
	same "$(cudaenv prefix)" "$SCRATCH/site"
	expect 1 cudaenv prefix stie
	contains "$err" "did you mean 'site'?"
	expect 1 cudaenv adopt "$HOME"
	contains "$err" "there is no CUDA toolkit in"
}

@test "the HPC SDK gets a view that includes its math libraries" {
	local sdk=$SCRATCH/system/opt/nvidia/hpc_sdk/Linux_x86_64/24.5
	copy_toolkit 12.4.1 "$sdk/cuda/12.4"
	mkdir -p "$sdk"/math_libs/12.4/{include,lib64}
	touch "$sdk"/math_libs/12.4/{include/cufft.h,lib64/libcufft.so}
	expect 0 cudaenv adopt
	same "$(readlink "$ROOT/versions/hpcsdk-12.4/lib64/libcufft.so")" "$sdk/math_libs/12.4/lib64/libcufft.so"
	contains "$(<"$ROOT/versions/hpcsdk-12.4/include/crt/math_functions.h")" CUDAENV
	lacks "$(<"$sdk/cuda/12.4/include/crt/math_functions.h")" CUDAENV
	expect 0 cudaenv check 12.4
}

@test "a runtime-only directory is named as such" {
	local dir=$SCRATCH/system/usr/local/cuda-11.8
	mkdir -p "$dir/lib64"
	touch "$dir/lib64/libcudart.so.11.8.89"
	expect 1 cudaenv adopt "$dir"
	contains "$err" "runtime-only"
	contains "$err" "cudaenv install 11.8"
	expect 0 cudaenv adopt
	contains "$err" "runtime-only"
	same "$(installed)" ""
}

@test "a library can be added to an adopted toolkit" {
	copy_toolkit 13.0.2 "$SCRATCH/site"
	cudaenv adopt "$SCRATCH/site" --name site
	project . "version = site" "cudnn = 9"
	expect 0 cudaenv install
	same "$(<"$(cudaenv prefix)/include/cudnn.h")" "9.12.0 for 13"
	absent "$SCRATCH/site/include/cudnn.h"
}
