#!/usr/bin/env bash
# On a machine with a GPU, with cudaenv on PATH and a python3 that has PyTorch, CuPy and Numba:
# adopts a toolkit of PyTorch's major version, checks its libraries, and runs each framework.
# Archives of cuDNN or NCCL are added to the toolkit, and checked too.
# Usage: frameworks.sh TOOLKIT-DIRECTORY [/PATH/TO/ARCHIVE...]
set -uo pipefail
toolkit=$(realpath "${1:?a toolkit}")
# shellcheck source=tests/gpu/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"

cudaenv adopt "$toolkit" --name site
printf 'version = site\narch = native\n' >.cudaenv
names=(site)
if (($# > 1)); then
	cudaenv install site --with "$(IFS=, && echo "${*:2}")"
	names+=("$(cd "$CUDAENV_ROOT/versions" && echo site+*)")
fi
for name in "${names[@]}"; do
	verify "the libraries of $name" "$(checked "j['verdict'], {l['result'] for l in j['libraries']}" "$name" --libraries)" "0 ran {'ran'}"
	python3 -c "import json; [print('   ', *l.values()) for l in json.load(open('check.json'))['libraries']]"
done

cat >extension.py <<'EOF'
import torch
from torch.utils import cpp_extension
source = """
__global__ void cube(float *x) { float v = x[threadIdx.x]; x[threadIdx.x] = v * v * v; }
void run(torch::Tensor x) { cube<<<1, x.numel()>>>(x.data_ptr<float>()); }
"""
module = cpp_extension.load_inline("cube", "void run(torch::Tensor x);", source, functions=["run"])
x = torch.tensor([1.0, 2.0, 3.0], device="cuda")
module.run(x)
print(x.tolist(), cpp_extension.CUDA_HOME)
EOF
cat >with_cupy.py <<'EOF'
import cupy
code = 'extern "C" __global__ void twice(int *x) { x[threadIdx.x] *= 2; }'
x = cupy.array([1, 2, 3], dtype="int32")
for backend in "nvrtc", "nvcc":
    cupy.RawKernel(code, "twice", backend=backend)((1,), (3,), (x,))
print(x.tolist())
EOF
cat >with_numba.py <<'EOF'
import numpy
if not hasattr(numpy, "row_stack"):  # NumPy 2.5 dropped a name that numba-cuda still asks for.
    numpy.row_stack = numpy.vstack
from numba import cuda
@cuda.jit
def add(x):
    x[cuda.grid(1)] += 10
x = cuda.to_device(numpy.array([1, 2, 3]))
add[1, 3](x)
print(x.copy_to_host().tolist())
EOF
# Whatever the machine's own variables say, cudaenv's must be the ones that count.
export CUDA_HOME=/nowhere TORCH_EXTENSIONS_DIR=$PWD/torch CUPY_CACHE_DIR=$PWD/cupy PYTHONWARNINGS=ignore
verify "a PyTorch extension" "$(cudaenv exec python3 extension.py)" "[1.0, 8.0, 27.0] $(cudaenv prefix)"
verify "CuPy, through NVRTC and nvcc" "$(cudaenv exec python3 with_cupy.py)" "[4, 8, 12]"
verify "Numba" "$(cudaenv exec python3 with_numba.py)" "[11, 12, 13]"
finish
