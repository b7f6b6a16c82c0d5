#!/usr/bin/env bash
# On a machine with a GPU and a system CUDA, with cudaenv on PATH and CUDAENV_MIRROR set: a build that
# names /usr/local/cuda gets the pinned release, and gives right numbers. If python3 has a PyTorch of
# that major version, a fresh extension is built with it too.
# Usage: builds.sh RELEASE      one that the mirror has, and that is not the system's
set -uo pipefail
release=${1:?a release}
: "${CUDAENV_MIRROR:?name a mirror}"
# shellcheck source=tests/gpu/lib.sh
. "$(dirname "$(realpath "$0")")/lib.sh"

mkdir fixed && cd fixed || exit
cat >squares.cu <<'END'
#include <cstdio>
__global__ void square(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
	int *x, runtime, sum = 0;
	cudaMallocManaged(&x, 10 * sizeof(int));
	square<<<1, 10>>>(x);
	cudaDeviceSynchronize();
	for (int i = 0; i < 10; i++) sum += x[i];
	cudaRuntimeGetVersion(&runtime);
	printf("%d %d.%d %d.%d\n", sum, __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, runtime / 1000, runtime % 1000 / 10);
}
END
cat >Makefile <<'END'
CUDA = /usr/local/cuda
squares: squares.cu
	$(CUDA)/bin/nvcc -arch=native -I$(CUDA)/include -c squares.cu
	g++ squares.o -L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64 -lcudart -o squares
END
minor=${release%.*}
cudaenv add "version=$release"
cudaenv run make
verify "a redirected build, run outside cudaenv" "$(env LD_LIBRARY_PATH="$(dirname "$(cudaenv doctor --json |
	python3 -c "import json, sys; print(json.load(sys.stdin)['driver']['library'])")")" ./squares)" "285 $minor $minor"
cudaenv remove redirect
cudaenv run make -B 2>warnings
verify "without the key, the line is named" "$(grep -c 'Makefile:1 names /usr/local/cuda' warnings)" 1
verify "and doctor sees the other release" "$(cudaenv doctor squares | grep -c other-release)" 1

[[ $(python3 -c 'import torch; print(torch.version.cuda)' 2>/dev/null) == "${release%%.*}".* ]] || finish
mkdir ../extension && cd ../extension || exit
cat >cube.cu <<'END'
#include <ATen/cuda/CUDAContext.h>
#include <cublas_v2.h>
#include <torch/extension.h>
__global__ void cube(float *x) { float v = x[threadIdx.x]; x[threadIdx.x] = v * v * v; }
float run(torch::Tensor x) {
	float sum = 0;
	cube<<<1, x.numel(), 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
	cublasSasum(at::cuda::getCurrentCUDABlasHandle(), x.numel(), x.data_ptr<float>(), 1, &sum);
	return sum;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
	m.def("run", &run);
	m.attr("nvcc") = __CUDACC_VER_MAJOR__ * 10 + __CUDACC_VER_MINOR__;
}
END
cat >setup.py <<'END'
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="cube", ext_modules=[CUDAExtension("cube", ["cube.cu"], libraries=["cublas"])], cmdclass={"build_ext": BuildExtension})
END
# The system's toolkit would serve, so cudaenv is not shown it.
export CUDAENV_ROOT=$scratch/empty CUDAENV_SYSTEM_ROOT=$scratch PIP_TARGET=$scratch/site PIP_NO_INDEX=1
# The pip on PATH may belong to another Python than the one that has PyTorch.
PIP_PYTHON=$(command -v python3) && export PIP_PYTHON
cudaenv run pip install --no-build-isolation .
cat .cudaenv
verify "a fresh extension" "$(PYTHONPATH=$PIP_TARGET python3 -c \
	"import torch, cube; x = torch.tensor([1., 2., 3.], device='cuda'); print(cube.run(x), x.tolist(), cube.nvcc)")" "36.0 [1.0, 8.0, 27.0] ${minor/./}"
verify "only the compiler was fetched" "$(find "$CUDAENV_ROOT/store" -name 'cublas*' | wc -l)" 0
finish
