#!/usr/bin/env bats
# doctor's rules about frameworks, their libraries and build directories.

load ../lib/common
load ../lib/advice

setup() {
	enter_healthy
	venv
}

@test "framework-mismatch: PyTorch and the toolkit" {
	torch 2.1.2+cu118 "'11.8'"
	quiet
	activate 12.4 --profile default
	finds warning:framework-mismatch
	contains "$message" "PyTorch 2.1.2 for CUDA 11.8 ($SITE/torch/version.py)"
	same "$fix" "cudaenv install 11.8 && cudaenv global 11.8"
	put "$SITE/torch/version.py" "__version__ = '2.0.1'" "cuda = '11.8'"
	finds warning:framework-mismatch
	torch 2.1.2+cu121 "'12.1'"
	quiet
	torch 2.1.2+cu118 "'11.8'"
	finds warning:framework-mismatch
	cured
}

@test "framework-mismatch: PyTorch and the machine" {
	torch 2.11.0+cu130 "'13.0'"
	finds error:framework-mismatch
	contains "$message" "driver 550.54.15 is too old"
	FAKE_CUDA=13000 quiet
	FAKE_CUDA=13000 FAKE_GPUS=70:V100 finds error:framework-mismatch
	torch 2.1.2 "'12.1'"
	FAKE_CUDA=13000 FAKE_GPUS="120:RTX 5090" finds error:framework-mismatch
}

@test "framework-mismatch: builds for the CPU only" {
	torch 2.5.1+cpu None
	tensorflow 2.15.0
	wheel jaxlib-0.6.0
	finds "warning:framework-mismatch warning:framework-mismatch warning:framework-mismatch"
	contains "$message" "PyTorch 2.5.1 for the CPU only"
	FAKE_GPUS='' finds note:no-gpu
	torch 2.5.1+rocm6.2 None "'6.2.41133'"
	tensorflow 2.15.0 12.2
	wheel jax_cuda12_plugin-0.6.0
	put "$SITE/nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"
	quiet
	same "$(json "*(f['name'] + f['cuda'] for f in j['frameworks'])")" "tensorflow12.2 jax12"
}

@test "framework-mismatch: TensorFlow, JAX and CuPy without libraries of their own" {
	activate 11.8
	export XLA_FLAGS=--xla_gpu_cuda_data_dir=$TOOLKIT
	tensorflow 2.18.0 12.5.1
	wheel jaxlib-0.4.20+cuda12.cudnn89 cupy_cuda12x-13.3.0
	finds "warning:framework-mismatch warning:framework-mismatch warning:framework-mismatch"
	contains "$(json "j['findings'][2]['message']")" "CuPy 13.3.0 for CUDA 12"
	wheel nvidia_cuda_runtime_cu12-12.5.82
	quiet
	rmdir "$SITE"/nvidia_*
	activate 12.4 --profile full
	quiet
}

@test "the Python environment is found without VIRTUAL_ENV" {
	version() { quiet && json "*(f['version'] for f in j['frameworks'])"; }
	torch 2.4.0 "'12.4'"
	ln -s "$(command -v python3)" "$(mkdir "$VIRTUAL_ENV/bin" && echo "$VIRTUAL_ENV/bin")/python3"
	venv "$PWD/.venv"
	torch 2.5.0 "'12.4'"
	unset VIRTUAL_ENV
	same "$(PATH=$SCRATCH/venv/bin:$PATH version)" 2.4.0
	same "$(CONDA_PREFIX=$SCRATCH/venv version)" 2.4.0
	same "$(CONDA_PREFIX=$SCRATCH/venv CONDA_DEFAULT_ENV=base version)" 2.5.0
	rm -r .venv
	same "$(version)" ""
	SITE=$(python3 -m site --user-site || :)
	torch 2.6.0 "'12.4'"
	same "$(version)" 2.6.0
}

@test "shadowed-library: a wheel's copy" {
	put "$SITE/nvidia/nvjitlink/lib/libnvJitLink.so.12" "from 12.4"
	put "$SCRATCH/other/libnvJitLink.so.12" "from 12.1"
	export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$SCRATCH/other
	LD_LIBRARY_PATH=$SITE/nvidia/nvjitlink/lib:$LD_LIBRARY_PATH quiet
	finds warning:shadowed-library
	contains "$message" "$SCRATCH/other/libnvJitLink.so.12 in front of"
	cured
	put "$SCRATCH/other/libnvJitLink.so.12" "from 12.4"
	LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$SCRATCH/other quiet
}

@test "shadowed-library: the toolkit's copy" {
	activate 12.4
	put "$SCRATCH/other/libcudart.so.12" "a stray copy"
	LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$SCRATCH/other quiet
	export LD_LIBRARY_PATH=$SCRATCH/other:$LD_LIBRARY_PATH
	finds warning:shadowed-library
	cured
}

@test "libdevice-not-found: XLA" {
	activate 12.4 --profile full
	tensorflow 2.15.0 12.2
	finds warning:libdevice-not-found
	export XLA_FLAGS=--xla_gpu_cuda_data_dir=/gone
	finds warning:libdevice-not-found
	contains "$message" "/gone (from XLA_FLAGS)"
	cured
	unset XLA_FLAGS
	put "$SITE/nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"
	quiet
}

@test "libdevice-not-found: the toolkit" {
	system_toolkit "$SCRATCH/cuda" 12 4
	export PATH=$SCRATCH/cuda/bin:$PATH
	quiet
	rm -r "$SCRATCH/cuda/nvvm/libdevice"
	finds error:libdevice-not-found
}

cmake_tree() {
	put "$1/CMakeCache.txt" "# the cache" "CMAKE_CUDA_COMPILER:FILEPATH=$2" "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "${@:3}"
}

@test "stale-build-tree: CMake" {
	given 12.1
	activate 12.4
	touch CMakeLists.txt
	cmake_tree build/debug "$TOOLKIT/bin/nvcc"
	cmake_tree plain CMAKE_CUDA_COMPILER-NOTFOUND
	quiet
	cmake_tree build/debug "$ROOT/versions/12.1.1/bin/nvcc"
	finds warning:stale-build-tree
	contains "$message" "$PWD/build/debug/CMakeCache.txt was configured for CUDA 12.1"
	cmake_tree build/debug "$ROOT/shims/nvcc"
	quiet
	put build/debug/CMakeFiles/3.25.1/CMakeCUDACompiler.cmake 'set(CMAKE_CUDA_COMPILER_VERSION "12.1.105")'
	finds warning:stale-build-tree
}

@test "stale-build-tree: Meson" {
	meson_tree() { put builddir/meson-info/intro-compilers.json "{\"host\": {\"cuda\": {\"exelist\": [\"nvcc\"], \"version\": \"$1\"}}}"; }
	activate 12.4
	meson_tree 12.4.131
	quiet
	meson_tree 11.8.89
	finds warning:stale-build-tree
	contains "$fix" "meson setup --wipe $PWD/builddir"
	put builddir/meson-info/intro-compilers.json '{"host": [3'
	quiet
}

@test "an explicit switch mentions a stale build tree" {
	given 12.1 12.4
	cmake_tree build "$ROOT/versions/12.1.1/bin/nvcc"
	expect 0 cudaenv global 12.4
	contains "$err" "build/CMakeCache.txt was configured for CUDA 12.1"
	CUDAENV_SHELL=bash expect 0 cudaenv shell 12.4 --no-check
	contains "$err" CMakeCache.txt
	expect 0 cudaenv local 12.4
	contains "$err" CMakeCache.txt
	expect 0 cudaenv local 12.1
	lacks "$err" CMakeCache.txt
	expect 0 cudaenv global 12.4
	lacks "$err" CMakeCache.txt
}

@test "ccache-through-shim" {
	need ccache
	local plain=$PATH
	given 12.4
	project . 12.4
	export PATH=$ROOT/shims:$PATH
	finds note:hook-missing
	CMAKE_CUDA_COMPILER_LAUNCHER=ccache finds "warning:ccache-through-shim note:hook-missing"
	mkdir "$SCRATCH/links" && ln -s "$(command -v ccache)" "$SCRATCH/links/nvcc"
	PATH=$SCRATCH/links:$PATH finds "warning:ccache-through-shim note:hook-missing"
	put meson.build "project('demo', 'cuda')"
	finds "warning:ccache-through-shim note:hook-missing"
	export PATH=$plain
	eval "$(cudaenv env)"
	quiet
	cmake_tree build "$ROOT/shims/nvcc" CMAKE_CUDA_COMPILER_LAUNCHER:STRING=ccache
	finds warning:ccache-through-shim
	cured
}
