#!/usr/bin/env bats
# Add-on libraries.

load ../lib/common

header() {
	cat "$(cudaenv prefix)/include/$1"
}

@test "projects share one toolkit, each with its own cuDNN or none" {
	serve "$TEST_FAKE_MIRROR"
	project old "version = 12.4" "cudnn = 8.9"
	project new "version = 12.4" "cudnn = 9"
	project none 12.4
	local dir
	for dir in old new none; do (cd $dir && cudaenv install); done
	same "$(cd old && header cudnn.h), $(cd new && header cudnn.h)" "8.9.7 for 12, 9.12.0 for 12"
	absent "$(cd none && cudaenv prefix)/include/cudnn.h"
	same "$(grep -c cuda_nvcc- "$SERVER/log")" 1
	[[ $ROOT/versions/12.4.1/bin/nvcc.real -ef $ROOT/versions/12.4.1+cudnn9.12.0/bin/nvcc.real ]]
	[[ -e $ROOT/env/12.4.1.sh && -e $ROOT/env/12.4.1+cudnn8.9.7.sh ]]
}

@test "a missing library is an error that names the command" {
	given 12.4
	project . "version = 12.4" "cudnn = 8.9"
	expect 1 cudaenv exec true
	contains "$err" "cudaenv install 12.4 --with cudnn@8.9"
	given 12.4.1+cudnn8.9.6
	same "$(header cudnn.h)" "8.9.6 for 12"
}

@test "the build for the toolkit's major is chosen, or those that have one are listed" {
	given 11.8 --with cudnn
	same "$(installed)" "11.8.0 11.8.0+cudnn8.9.7"
	expect 1 cudaenv install 13.0 --with cudnn@8.9
	contains "$err" "cuDNN 8.9.7 has no build for CUDA 13"
	contains "$err" "these versions have one: 9.12.0"
	expect 1 cudaenv install 12.4 --with cudnn@7
	contains "$err" "it has 8.9.6, 8.9.7, 9.12.0"
	absent "$ROOT/versions/13.0.2"
}

@test "of cuTENSOR's directories, the toolkit's own is taken" {
	given 11.8 12.4 --with cutensor
	same "$(cat "$ROOT"/versions/*+cutensor2.0.1/lib64/libcutensor.so)" "for 11for 12"
}

@test "NCCL's digest is recorded on first use, and enforced after" {
	own_mirror
	serve "$SCRATCH/mirror"
	given 12.4 --with nccl
	contains "$err" "publishes no digest"
	same "$(<"$ROOT/versions/12.4.1+nccl2.25.1/include/nccl.h")" "for 12.4"
	cudaenv uninstall 12.4.1+nccl2.25.1
	cudaenv gc
	cp "$SCRATCH"/mirror/redist/nccl/v2.25.1/nccl_2.25.1-1+cuda12.{8,4}_x86_64.txz
	expect 1 cudaenv install 12.4 --with nccl
	contains "$err" "checksum mismatch for 'nccl'"
}

@test "a downloaded archive can be added, and then pinned" {
	local name=TensorRT-10.0.1.6.Linux.x86_64-gnu.cuda-12.4.tar.gz
	mkdir -p TensorRT/{include,targets/x86_64-linux-gnu/lib}
	echo trt | tee TensorRT/include/NvInfer.h >TensorRT/targets/x86_64-linux-gnu/lib/libnvinfer.so
	ln -s targets/x86_64-linux-gnu/lib TensorRT/lib
	tar -czf $name TensorRT
	project . "version = 12.4" "tensorrt = 10"
	expect 1 cudaenv install
	contains "$err" "--with ./ARCHIVE"
	expect 1 cudaenv install 11.8 --with ./$name
	contains "$err" "built for CUDA 12, not 11"
	expect 0 cudaenv install --with ./$name
	rm $name
	same "$(header NvInfer.h) $(<"$(cudaenv prefix)/lib64/libnvinfer.so")" "trt trt"
	expect 0 cudaenv install
	expect 2 cudaenv install 12.4 --with ./mystery.tar.gz
}

@test "a library gets the link for its soname, but never another library's name" {
	echo 'int answer(void) { return 42; }' >library.c
	cc -shared -fPIC library.c -Wl,-soname,libanswer.so.1.0 -o libanswer.so.1.2.3
	cc -shared -fPIC library.c -Wl,-soname,libcuda.so.1 -o libother.so.1
	echo 'int answer(void); int main(void) { return answer(); }' | cc -xc - -xnone libanswer.so.1.2.3 -o program
	edit_release 12.4.1 'replace("cuda_cudart", {f"lib/{path.name}": path.read_bytes() for path in Path().glob("lib*.so.*")})'
	expect 0 cudaenv install 12.4.1 --profile minimal
	expect 42 cudaenv exec 12.4.1 ./program
	absent "$ROOT/versions/12.4.1/lib64/libcuda.so.1"
	expect 0 cudaenv verify
}
