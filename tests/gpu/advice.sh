#!/usr/bin/env bash
# On a machine with a GPU, a healthy PyTorch and a toolkit of its own, with cudaenv on PATH: tries
# doctor, recommend and compare. VERSION is a release that is newer than the driver.
# Usage: advice.sh MIRROR VERSION
set -uo pipefail
CUDAENV_MIRROR=$(realpath "${1:?a mirror}")
export CUDAENV_MIRROR
version=${2:?a release}
# shellcheck source=tests/gpu/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"

# answer EXPRESSION COMMAND...: the command's status, and Python of the JSON that it prints as `j`.
answer() {
	local status=0
	"${@:2}" >answer.json || status=$?
	python3 -c "import json; j = json.load(open('answer.json')); print($status, $1)"
}

codes() {
	echo "[f['code'] for f in j['findings'] if f['severity'] == '$1']"
}

start=$(date +%s%N)
cudaenv doctor
status=$? elapsed=$((($(date +%s%N) - start) / 1000000))
verify "doctor's status" $status 0
verify "doctor took $elapsed ms, which is under a second" $((elapsed < 1000)) 1
verify "its errors" "$(answer "$(codes error)" cudaenv doctor --json)" "0 []"
torch=$(python3 -c "import torch; print(torch.version.cuda, '%d%d' % torch.cuda.get_device_capability())")
verify "PyTorch's CUDA and the GPU, as PyTorch gives them" \
	"$(answer "*(f['cuda'] for f in j['frameworks'] if f['name'] == 'torch'), j['gpus'][0]['sm']" cudaenv doctor --json)" "0 $torch"

cudaenv recommend
verify "recommend follows PyTorch" "$(answer "j['version']" cudaenv recommend --json)" "0 ${torch% *}"

cudaenv install "$version" --profile minimal
verify "install's status" $? 0

mkdir stub
cp "$(cudaenv prefix "$version")/lib64/stubs/libcuda.so" stub/libcuda.so.1
with_stub=(env "LD_LIBRARY_PATH=$PWD/stub${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")
"${with_stub[@]}" cudaenv doctor
verify "the stub as libcuda.so.1" "$(answer "$(codes error)" "${with_stub[@]}" cudaenv doctor --json)" "1 ['stub-on-library-path']"

cudaenv exec "$version" cudaenv doctor
verify "a toolkit newer than the driver" \
	"$(answer "$(codes error), 'ptx-jit-unavailable' in $(codes warning)" cudaenv exec "$version" cudaenv doctor --json)" "0 [] True"

cat >sum.cu <<'EOF'
#include <cstdio>
__global__ void sum(unsigned long long *total)
{
	unsigned long long x = blockIdx.x * blockDim.x + threadIdx.x;
	for (int i = 0; i < 200000; i++)
		x = x * 6364136223846793005ULL + (x >> 33);
	atomicAdd(total, x);
}
int main()
{
	unsigned long long *total, result = 0;
	cudaMalloc(&total, sizeof(result));
	cudaMemset(total, 0, sizeof(result));
	sum<<<4096, 256>>>(total);
	int error = cudaGetLastError();
	if (!error)
		error = cudaMemcpy(&result, total, sizeof(result), cudaMemcpyDeviceToHost);
	printf("%d\n", error);
	if (!error)
		printf("%llu\n", result);
	return error != 0;
}
EOF

# foresees FLAG ERROR STATUS-AND-CODES: doctor FILE says what running the program then shows.
foresees() {
	cudaenv exec "$version" nvcc "$1" sum.cu -o sum
	cudaenv doctor ./sum
	verify "doctor FILE, with $1" "$(answer "$(codes error)" cudaenv doctor ./sum --json)" "$3"
	verify "its run's error" "$(./sum | head -n 1)" "$2"
}
sm=${torch#* } other=75
((sm / 10 != 7)) || other=80
foresees "-gencode=arch=compute_$sm,code=sm_$sm" 0 "0 []"
foresees "-gencode=arch=compute_$sm,code=compute_$sm" 222 "1 ['ptx-jit-unavailable']"
foresees "-gencode=arch=compute_$other,code=sm_$other" 209 "1 ['no-code-for-gpu']"

cudaenv compare system "$version" sum.cu
verify "compare of a file: agreement, and timed runs" \
	"$(answer "j['outputs_agree'], [sum(s > 0 for s in r['run']['seconds']) for r in j['results']]" \
		cudaenv compare system "$version" sum.cu --repeat 3 --json)" "0 True [3, 3]"
build_and_run=(sh -c "nvcc -arch=sm_$sm sum.cu -o sum && ./sum")
cudaenv compare system "$version" -- "${build_and_run[@]}"
verify "compare of a command" $? 0
finish
