#!/usr/bin/env bats
# Retargeting with real compilers: the code that ends up in the files, and what 'run' says of it.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice
load ../lib/real

setup_file() {
	install_for_file 11.8.0 12.1.1 12.8.1 13.0.2 --no-check --profile minimal
}

setup() {
	enter_shared_root
	export CUDAENV_SOURCES=nvidia
	put k.cu '__global__ void k(int *p) { *p = 1; }'
}

pin() {
	project . "version = $1" 'profile = minimal' "${@:2}"
}

images() {
	python3 "$LIB/gpu_images.py" "$1"
}

our_lines() {
	grep '^cudaenv:' <<<"$err" || :
}

@test "a first run gives an old Makefile code for this GPU, and says so in one line" {
	need make
	fake_driver 13000 '89:RTX 4090' 580.65
	put k.cu '__global__ void k(int *p) { *p = __shfl_down(*p, 1); }'
	put Makefile 'k.o: k.cu' $'\tnvcc -w -gencode arch=compute_20,code=sm_20 -gencode arch=compute_52,code=sm_52 -c k.cu'
	expect 0 cudaenv run make
	same "$(images k.o)" 'sm_52 sm_89'
	same "$(our_lines | grep -c 'added code for .*sm_89.* to k.cu.*left out sm_20')" 1
	contains "$(<.cudaenv)" 'retarget = true'
}

@test "the source sees the virtual target that its authors chose" {
	pin 12.8 'arch = 8.9, 12.0' 'retarget = true'
	put k.cu '#if defined __CUDA_ARCH__ && __CUDA_ARCH__ != 600' '#error another virtual target' '#endif' \
		'__global__ void k(int *p) { *p = __shfl_down(*p, 1); }'
	expect 0 cudaenv exec nvcc -w -gencode arch=compute_60,code=sm_60 -c k.cu
	same "$(images k.o)" 'sm_60 sm_89 sm_120'
}

@test "compile and link lines change alike" {
	pin 12.8 'arch = 8.9' 'retarget = true'
	put a.cu '__device__ int f() { return 1; }'
	put b.cu '__device__ int f();' '__global__ void k(int *p) { *p = f(); }'
	local old=(-w -gencode 'arch=compute_61,code=sm_61')
	expect 0 cudaenv exec nvcc "${old[@]}" -dc a.cu b.cu
	expect 0 cudaenv exec nvcc "${old[@]}" -dlink a.o b.o -o linked.o
	same "$(images a.o), $(images linked.o)" 'sm_61 sm_89, sm_61 sm_89'
}

@test "every way of reaching nvcc is retargeted" {
	pin 12.8 'arch = 8.9' 'retarget = true'
	put flags '-w -gencode arch=compute_35,code=sm_35'
	expect 0 cudaenv exec sh -c '"$CUDA_HOME/bin/nvcc" -optf flags -c k.cu -o by-path.o'
	expect 0 "$ROOT/shims/nvcc" -optf flags -c k.cu -o by-shim.o
	expect 0 bash -c 'eval "$(cudaenv init bash)"; cd . && NVCC_APPEND_FLAGS=$(<flags) nvcc -c k.cu -o by-hook.o'
	same "$(images by-path.o), $(images by-shim.o), $(images by-hook.o)" 'sm_50 sm_89, sm_50 sm_89, sm_50 sm_89'
}

@test "a CMake tree that run configured is retargeted under exec, and CMake's probes see no change" {
	need cmake ninja
	pin 12.8 'retarget = true'
	fake_driver 13000 '89:RTX 4090' 580.65
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.18)' 'project(x CUDA)' 'message("default: ${CMAKE_CUDA_ARCHITECTURES}.")' \
		'add_library(k k.cu)' 'set_target_properties(k PROPERTIES CUDA_ARCHITECTURES 35-real)'
	expect 0 cudaenv run cmake -B b -G Ninja
	contains "$err" 'default: 52.'
	lacks "$err" 'added code'
	expect 0 cudaenv exec --no-check ninja -C b
	same "$(images b/libk.a)" 'sm_50 sm_89'
}

@test "ccache never returns the object of another target" {
	need ccache
	local sm
	touch -d yesterday k.cu
	for sm in 89 90 89; do
		pin 12.8 "arch = sm_$sm" 'retarget = true'
		expect 0 cudaenv exec ccache nvcc -w -gencode arch=compute_61,code=sm_61 -c k.cu
		same "$(images k.o)" "sm_61 sm_$sm"
	done
	same "$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { hits += $2 } END { print hits }')" 1
}

@test "only builds what the GPU would use, and true leaves a right call alone" {
	local many=(-gencode 'arch=compute_80,code=sm_80' -gencode 'arch=compute_90,code=sm_90' -gencode 'arch=compute_120,code=[sm_120,compute_120]')
	pin 13.0 'arch = 9.0' 'retarget = true'
	expect 0 cudaenv run nvcc "${many[@]}" -c k.cu
	same "$(images k.o)" 'compute_120 sm_80 sm_90 sm_120'
	lacks "$err" retarget
	pin 13.0 'arch = 9.0' 'retarget = only'
	expect 0 cudaenv run nvcc "${many[@]}" -c k.cu
	same "$(images k.o)" sm_90
}

@test "a toolkit that is older than the GPU gives PTX, and is recommended where the source needs it" {
	need g++-11
	fake_driver 13000 '120:RTX 5090' 580.65
	put k.cu 'texture<float, 1> t;' '__global__ void k(float *p) { *p = tex1Dfetch(t, 0); }'
	put Makefile 'k.o: k.cu' $'\tnvcc -w -gencode arch=compute_35,code=sm_35 -c k.cu'
	expect 0 cudaenv recommend
	contains "$out" 11.8
	contains "$out" PTX
	pin 11.8 'retarget = true'
	expect 0 cudaenv run make
	same "$(images k.o)" 'compute_35 sm_35'
}

@test "a bare -ccbin c++ or cc means the chosen compiler" {
	need g++-11
	pin 11.8
	put k.cu 'static_assert(__GNUC__ == 11, "another compiler");'
	expect 0 cudaenv exec --no-check nvcc -ccbin=c++ -c k.cu
	expect 0 cudaenv exec --no-check nvcc -ccbin cc -c k.cu
}

@test "--fix cures an absent -ccbin, and a target that no release has" {
	pin 12.8
	expect 0 cudaenv run --fix nvcc -ccbin /nowhere/g++-5 -c k.cu -o first.o
	contains "$err" 'in place of /nowhere/g++-5'
	pin 12.8
	expect 0 cudaenv run --fix nvcc -w -gencode arch=compute_20,code=sm_20 -c k.cu -o second.o
	same "$(images second.o)" sm_50
	contains "$(<.cudaenv)" 'retarget = true'
}

@test "without the key, run says that the result cannot run, and --fix builds it again" {
	need make
	pin 12.8
	fake_driver 12080 '89:RTX 4090' 570.86
	put Makefile 'k.o: k.cu' $'\tnvcc -w -gencode arch=compute_60,code=sm_60 -c k.cu'
	expect 0 cudaenv run make
	same "$(images k.o)" sm_60
	contains "$err" 'k.cu has only sm_60'
	expect 0 sh -c 'cudaenv run --fix make -B >&2'
	same "$(images k.o)" 'sm_60 sm_89'
}

@test "a failure that comes of nvcc's default target is named" {
	pin 12.1 'arch = 8.0'
	put k.cu '#include <cuda_bf16.h>' '__global__ void k(__nv_bfloat16 *p) { *p = __ushort_as_bfloat16(1); }'
	cudaenv run nvcc -c k.cu 2>said && fail 'it compiled'
	contains "$(<said)" 'nvcc got no -arch for k.cu, so it built for sm_52'
	expect 0 cudaenv run --fix nvcc -c k.cu
	same "$(images k.o)" sm_80
}

@test "a failed nvcc is named though the script goes on" {
	pin 12.8
	expect 0 cudaenv run sh -c 'nvcc -arch=sm_35 -c k.cu; echo finished'
	same "$out" finished
	contains "$(our_lines)" sm_35
}

@test "doctor does not take the empty image of a link for code" {
	pin 13.0
	put k.cu '__global__ void k(int *p) { *p = 1; }' 'int main() { k<<<1, 1>>>(0); }'
	expect 0 cudaenv exec sh -c 'nvcc -arch=sm_90 -c k.cu && nvcc k.o -o k && ar rc k.a k.o'
	contains "$(images k)" sm_75
	fake_driver 13000 75:T4 580.65
	finds error:no-code-for-gpu k
	finds error:no-code-for-gpu k.o
	finds error:no-code-for-gpu k.a
}

# What nvcc would build, from its own account of the steps.
dry_images() {
	"$@" --dryrun -c k.cu 2>&1 | grep -E 'fatbinary' | grep -oE 'kind=(elf|ptx),sm=[0-9]+[af]?' |
		sed 's/kind=elf,sm=/sm_/; s/kind=ptx,sm=/compute_/' | sort -u | xargs
}

# The GPU is older than every target below, so 'run' has to list them all.
reported_images() {
	cudaenv run "$@" -fatbin empty.cu 2>&1 | sed -n 's/.*empty.cu has only //p' | grep -oE '(sm|compute)_[0-9]+[af]?' | sort -u | xargs
}

@test "each real nvcc reads a call's targets as cudaenv does" {
	need g++-11
	local version flags wanted
	touch empty.cu
	put flags '--generate-code "arch=compute_80,code=[sm_80,sm_86]"'
	put outer '-optf flags' '-arch sm_89'
	for version in 11.8 12.1 12.8 13.0; do
		pin $version 'arch = 7.5'
		while IFS= read -r flags; do
			eval "local words=($flags)"
			wanted=$(dry_images cudaenv exec --no-check env "${words[@]}")
			[[ -n $wanted ]] || fail "$version refuses $flags"
			same "$version $flags: $(reported_images env "${words[@]}")" "$version $flags: $wanted"
		done <<-'END'
			nvcc -arch=sm_80
			nvcc --gpu-architecture compute_80 --gpu-code=sm_86,compute_80
			nvcc -arch compute_86 -arch=sm_80 -gencode=arch=compute_86,code=[sm_86,sm_89]
			nvcc -Xcompiler -DX -I -arch=sm_86 -gencode arch=compute_80,code=compute_80
			nvcc --options-file=outer
			NVCC_PREPEND_FLAGS="-arch=sm_86" NVCC_APPEND_FLAGS="-arch sm_80" nvcc -arch=sm_89
		END
	done
}

@test "cudaenv knows each option of a real nvcc that takes the next word" {
	local version option
	for version in 11.8 12.1 12.8 13.0; do
		cudaenv exec --no-check $version nvcc --help | python3 "$LIB/value_options.py"
	done | sort -u >options
	(($(wc -l <options) > 100))
	while read -r option; do
		grep -qE -- "[\" ]${option}[\" ]" "$TEST_SOURCE/src/nvcc/call.c" || echo "$option"
	done <options >unknown
	same "$(<unknown)" ''
}
