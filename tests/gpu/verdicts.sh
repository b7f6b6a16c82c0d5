#!/usr/bin/env bash
# On a machine with a GPU, with cudaenv on PATH: installs one release, and sees each verdict.
# Usage: verdicts.sh MIRROR VERSION
set -uo pipefail
CUDAENV_MIRROR=$(realpath "${1:?a mirror}")
export CUDAENV_MIRROR
version=${2:?a release}
# shellcheck source=tests/gpu/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"

cudaenv install "$version" --profile minimal
verify "install's status" $? 0
cudaenv check "$version"
verify "verdict, and machine code on each GPU" "$(checked "j['verdict'], all(g['native'] for g in j['gpus'])" "$version")" "0 ran True"

newer=$(checked "[int(n) for n in j['versions']['header'].split('.')] > [int(n) for n in j['versions']['driver'].split('.')]" "$version")
if [[ $newer == *True ]]; then wanted="0 False ['ptx-jit-unavailable']"; else wanted="0 True []"; fi
verify "PTX, and findings" "$(checked "j['gpus'][0]['ptx'], [f['code'] for f in j['findings']]" "$version")" "$wanted"

verify "no visible GPU" "$(CUDA_VISIBLE_DEVICES='' checked "j['verdict'], j['findings'][0]['code']" "$version")" "0 compiled no-gpu"
verify "no visible GPU, --require-gpu" "$(CUDA_VISIBLE_DEVICES='' checked "j['verdict']" "$version" --require-gpu 2>/dev/null)" "3 compiled"

cat >square.cu <<'EOF'
#include <cstdio>
__global__ void square(int *x) { *x *= *x; }
int main() {
	int value = 7, *x;
	cudaMalloc(&x, sizeof value);
	cudaMemcpy(x, &value, sizeof value, cudaMemcpyHostToDevice);
	square<<<1, 1>>>(x);
	cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
	printf("%d %d.%d\n", value, __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
}
EOF
cudaenv local "$version" --require-gpu
"$CUDAENV_ROOT/shims/nvcc" -arch=native square.cu -o square
verify "a program built through the shim" "$(./square)" "49 ${version%.*}"

# A toolkit that miscompiles: its assembler multiplies by 4 where the kernel says 3.
ptxas=$(cudaenv which ptxas)
mv "$ptxas" "$ptxas.real"
cat >"$ptxas" <<'EOF'
#!/bin/sh
for file; do case $file in *.ptx) sed -i s/0f40400000/0f40800000/ "$file" ;; esac; done
exec "$0.real" "$@"
EOF
chmod +x "$ptxas"
verify "wrong numbers" "$(checked "j['verdict'], j['stage'], j['findings'][0]['code']")" "3 failed compare wrong-results"
cudaenv global "$version"
verify "a switch to it" "$? $(cudaenv global)" "3 system"
finish
