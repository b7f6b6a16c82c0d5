#!/usr/bin/env bats
# The real math libraries and cuDNN.

load ../lib/common
load ../lib/real

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
}

@test "a bare install gives a project its cuDNN, shares the disk, and is reproduced from a lock" {
	use_real_mirror mirror-libs
	project with "version = 12.4" "cudnn = 8.9"
	project without 12.4
	cat >x.cu <<-'EOF'
		#include <cstdio>
		#include <cublas_v2.h>
		#include <cudnn.h>
		int main() { int major; cublasGetProperty(MAJOR_VERSION, &major); printf("%d %zu\n", major, cudnnGetVersion()); }
	EOF
	cd with
	expect 0 cudaenv install
	expect 0 cudaenv exec nvcc ../x.cu -lcublas -lcudnn -o x
	same "$(cudaenv exec ./x)" "12 8907"
	expect 0 cudaenv check --libraries --json
	same "$(json "*(l['name'] + ':' + l['result'] for l in j['libraries'])")" \
		"cuBLAS:loaded cuFFT:loaded cuRAND:loaded cuSPARSE:loaded cuSOLVER:loaded NVRTC:loaded cuDNN:loaded"
	cp "$(cudaenv prefix)/lib64/libnvrtc.so.12" "$SCRATCH/"
	LD_PRELOAD=$SCRATCH/libnvrtc.so.12 expect 3 cudaenv check --libraries
	contains "$err" "from outside this toolkit"
	(cd ../without && expect 1 cudaenv exec nvcc -c ../x.cu && contains "$err" "cudnn.h: No such file")
	local larger both before
	larger=$(du -sk "$ROOT/versions/12.4.1+cudnn8.9.7" | cut -f1) both=$(du -sk "$ROOT/versions" | cut -f1)
	echo "# both trees: $both kB; the larger: $larger kB" >&3
	((both * 100 < larger * 105))

	cudaenv lock
	cudaenv mirror "$SCRATCH/usb"
	before=$(snapshot "$ROOT/versions")
	stop_servers
	rm -rf "$ROOT"
	export CUDAENV_MIRROR=$SCRATCH/usb CUDAENV_OFFLINE=1
	cp .cudaenv.lock good
	sed -Ei 's/^(libcufft = \S+ )..../\1ffff/' .cudaenv.lock
	expect 1 cudaenv install --locked
	absent "$ROOT"
	cp good .cudaenv.lock
	expect 0 cudaenv install --locked
	same "$(snapshot "$ROOT/versions")" "$before"
}

@test "conda gives the default profile, tools and NCCL" {
	use_conda
	CUDAENV_SOURCES=conda expect 0 cudaenv install 12.4 --with nccl,cupti,sanitizer
	expect 0 cudaenv check "$(installed | cut -d' ' -f2)" --libraries --json
	same "$(json "len(j['libraries']), j['libraries'][-1]['name'], {l['result'] for l in j['libraries']}")" "7 NCCL {'loaded'}"
	[[ -e $ROOT/versions/12.4.1/extras/CUPTI/include/cupti.h ]]
	contains "$(cudaenv exec 12.4 compute-sanitizer --version)" "Compute Sanitizer"
}

@test "a runfile of over 4 GB installs" {
	need makeself
	mkdir -p payload/builds/{cuda_nvcc/bin,cuda_samples,libcublas}
	truncate -s 4200M payload/builds/cuda_samples/large
	echo 'echo nvcc' >payload/builds/cuda_nvcc/bin/nvcc
	mkdir payload/builds/libcublas/lib64
	echo last >payload/builds/libcublas/lib64/libcublas.so
	makeself -q --nocomp --nomd5 --nocrc payload cuda_11.9.0_linux.run CUDA true
	(($(stat -c %s cuda_11.9.0_linux.run) > 1 << 32))
	expect 0 cudaenv install --runfile cuda_11.9.0_linux.run --no-check
	same "$(<"$ROOT/versions/11.9.0/lib64/libcublas.so")" last
}

@test "legacy_code brings back what cuSPARSE 11 and cuDNN 8 removed, for nvcc and for gcc" {
	use_real_mirror mirror-libs
	local program
	for program in sparse convolution; do
		project . "version = 12.4" "profile = minimal" "components = cusparse" "cudnn = 8.9"
		expect 0 cudaenv run --fix nvcc "$LIB/../gpu/legacy/$program.cu" -lcusparse -lcudnn
		contains "$err" 'adding legacy_code=true'
	done
	printf '%s\n' '#include <cusparse_v2.h>' '#include <cudnn.h>' 'cudnnConvolutionFwdPreference_t preference;' \
		'int main(void) { return cusparseScsr2csc(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0); }' >old.c
	expect 0 cudaenv run gcc -Wall -Werror "-I$(cudaenv prefix)/include" -c old.c
	contains "$(nm old.o)" cusparseCsr2cscEx2
}
