#!/usr/bin/env bats
# doctor's rules about the toolkit and what frameworks take from it. Each remedy is run.

load ../lib/common
load ../lib/advice

setup() {
	enter_healthy
	export CUDAENV_SOURCES=nvidia
}

@test "a release that does not suit the machine, pinned or not" {
	activate 13.0
	finds error:driver-too-old
	cured
	FAKE_CUDA=13000
	project . 13.0 'profile = minimal' 'cudnn = 9'
	expect 0 cudaenv install
	eval "$(cudaenv env)"
	FAKE_GPUS=70:V100 finds error:gpu-too-old
	FAKE_GPUS=70:V100 cured
	export FAKE_CUDA=12040
	project . 12.10
	given 12.10
	eval "$(cudaenv env)"
	finds warning:ptx-jit-unavailable
	cured
}

@test "gpu-target-missing" {
	own_mirror
	edit_release 11.8.0 "replace('cuda_nvcc', {'bin/nvcc': components(release)['cuda_nvcc']['bin/nvcc'].replace('86 89 90', '86')})"
	activate 11.8
	FAKE_GPUS=86:A10 quiet
	export FAKE_GPUS=89:L4
	finds warning:gpu-target-missing
	cured
}

@test "toolkit-incomplete" {
	activate 12.4
	rm -f "$TOOLKIT/nvvm/bin/cicc"
	finds error:toolkit-incomplete
	cured
	mkdir "$SCRATCH/bin" && ln -s "$TOOLKIT/bin/nvcc" "$SCRATCH/bin/"
	PATH=$SCRATCH/bin:$PATH
	finds error:toolkit-incomplete
	cured
}

@test "toolkit-incomplete: one that cannot link as it is laid out" {
	given 12.4
	cp -RL "$ROOT/versions/12.4.1" "$SCRATCH/wheel"
	expect 0 cudaenv uninstall 12.4.1
	chmod -R u+w "$SCRATCH/wheel"
	rm -r "$SCRATCH"/wheel/{targets,.cudaenv-meta}
	mv "$SCRATCH"/wheel/{lib64,lib}
	PATH=$SCRATCH/wheel/bin:$PATH
	finds error:toolkit-incomplete
	contains "$message" lib64
	cured
}

@test "missing-component" {
	edit_release 12.4.1 'del manifest["cuda_cupti"]'
	activate 12.4 --profile default
	export CUDAENV_MIRROR=$TEST_FAKE_MIRROR
	export XLA_FLAGS=--xla_gpu_cuda_data_dir=$TOOLKIT
	venv
	wheel jaxlib-0.6.0 jax_cuda12_plugin-0.6.0
	finds warning:missing-component
	contains "$message" 'lacks cupti, which JAX'
	cured
}

@test "missing-component: PyTorch's headers" {
	activate 12.4
	venv
	torch 2.5.1+cu124 "'12.4'"
	finds note:missing-component
	put setup.py 'from torch.utils.cpp_extension import CUDAExtension'
	finds warning:missing-component
	cured
}

@test "framework-mismatch: ONNX Runtime" {
	activate 12.4 --profile default
	venv
	wheel onnxruntime_gpu-1.18.0
	finds warning:framework-mismatch
	cured
}

@test "ptxas-mismatch: Triton's own, and ours for JAX" {
	fake_driver 13000 120:B 580.65.06
	activate 13.0
	venv
	put "$SITE/triton/backends/nvidia/bin/ptxas" 'Cuda compilation tools, release 12.8, V12.8.93'
	quiet
	put "$SITE/triton/backends/nvidia/bin/ptxas" 'Cuda compilation tools, release 12.4, V12.4.99'
	finds warning:ptxas-mismatch
	cured
	rm -r "$SITE/triton"

	FAKE_GPUS=90:H100
	activate 12.1
	wheel jaxlib-0.8.0 jax_cuda13_plugin-0.8.0 nvidia_cuda_runtime-13.0.96
	put "$SITE/nvidia/cu13/nvvm/libdevice/libdevice.10.bc"
	finds warning:ptxas-mismatch
	cured
}

@test "library-failed is remembered until the check passes" {
	given 12.4 --with cudnn@8
	project . 12.4 'cudnn = 8'
	eval "$(cudaenv env)"
	expect 3 cudaenv check --libraries # The fake nvcc builds no program that loads it.
	finds warning:library-failed
	contains "$remedy" 'cudaenv check --libraries 12.4.1+cudnn8.9.7'
	project . 12.4
	eval "$(cudaenv env)"
	quiet
}

@test "host-compiler: the remedy for a system toolkit installs a compiler" {
	use_fake_conda
	export CUDAENV_SOURCES=nvidia,conda
	system_toolkit "$SCRATCH/cuda" 12 4 10
	hide_programs 'g++-[0-9]' 'g++-10' 'clang*'
	PATH=$SCRATCH/cuda/bin:$PATH
	finds error:host-compiler
	same "$remedy" 'cudaenv install 12.4 --with gcc@10 --profile=minimal'
	expect 0 eval "$remedy"
	finds error:host-compiler
	contains "$fix" "$ROOT/compilers/gcc-10"
	cured
}

# needing FILE SONAME: a library that needs another, which is nowhere.
needing() {
	echo 'int a;' | cc -shared -fPIC -xc - -Wl,-soname,"$2" -o "$SCRATCH/gone.so"
	echo 'int b;' | cc -shared -fPIC -xc - -xnone -Wl,--no-as-needed "$SCRATCH/gone.so" -o "$1"
}

@test "a missing library's remedy names a release that has it" {
	local pair
	for pair in 'libcufft.so.10=>=10,<12' 'libnvToolsExt.so.1=<12.9' 'libcudart.so.10.2=10.2' 'libcusparse.so.12=>=12'; do
		needing a.so "${pair%%=*}"
		finds error:library-missing a.so
		same "$(json "j['findings'][0]['remedy'][0][2]")" "${pair#*=}"
	done
	needing a.so libcublas.so.12
	edit_release 12.10.0 "replace('libcublas', {'lib/libcublas.so.12': Path('$SCRATCH/gone.so').read_bytes()})"
	finds error:library-missing a.so
	same "$remedy" 'cudaenv install 12 --with cublas && cudaenv global 12'
	cured a.so
}

@test "a file for a newer CUDA than the driver's is not cured by a toolkit" {
	needing a.so libcudart.so.13
	finds 'error:driver-too-old error:library-missing' a.so
	same "$remedy" ''
	contains "$fix" 'build or wheel for CUDA 12'
}

@test "a tree that was just configured with conda's layout is not stale" {
	system_toolkit "$SCRATCH/env" 12 4
	mkdir -p "$SCRATCH/env/targets/x86_64-linux"
	PATH=$SCRATCH/env/bin:$PATH
	put build/CMakeCache.txt "CMAKE_CUDA_COMPILER:FILEPATH=$SCRATCH/env/bin/nvcc"
	put build/CMakeFiles/3.25.1/CMakeCUDACompiler.cmake "set(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT \"$SCRATCH/env/targets/x86_64-linux\")"
	quiet
}
