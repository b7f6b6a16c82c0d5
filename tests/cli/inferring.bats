#!/usr/bin/env bats
# From a project with no .cudaenv to a toolkit: install, run, add and remove.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_SOURCES=nvidia
	put kernel.cu '__global__ void k() {}'
	put Makefile 'FLAGS = -arch=sm_50' 'LIBS = -lcublas' 'all:' $'\t@echo $$CUDAENV_ACTIVE'
}

settings() { grep -v '^#' .cudaenv | tr '\n' '|'; }
active() { cudaenv exec printenv CUDAENV_ACTIVE; }

# headers TOOLKIT HEADER...: those that it has.
headers() {
	local header
	for header in "${@:2}"; do [[ ! -e $ROOT/versions/$1/include/$header ]] || printf '%s ' "$header"; done
}

@test "run installs what the project needs, says why, and writes it down" {
	need make
	expect 0 cudaenv run make
	same "$out" 12.10.0
	contains "$err" 'CUDA 12.10: Makefile:1 builds for sm_50, which 13.0 dropped'
	contains "$err" 'with cuBLAS (Makefile:2)'
	same "$(tr '\n' '|' <.cudaenv)" \
		'# cudaenv: Makefile:1 builds for sm_50, which 13.0 dropped|version = 12.10|profile = minimal|# cudaenv: Makefile:2 links cublas|components = cublas|'"# cudaenv: mends nvcc's targets for the GPU at hand; false turns that off|retarget = true|"
	same "$(headers 12.10.0 cublas_api.h cusparse.h)" 'cublas_api.h '
	CUDAENV_MIRROR=$SCRATCH/nowhere expect 0 cudaenv run make
	same "$out|$err" '12.10.0|'
}

@test "install does the same, and a second one changes nothing" {
	expect 0 cudaenv install --json
	same "$(json "j[0]['name']") $(active)" '12.10.0 12.10.0'
	local before
	before=$(snapshot .)
	CUDAENV_MIRROR=$SCRATCH/nowhere expect 0 cudaenv install
	same "$(snapshot .)" "$before"
}

@test "--dry-run shows it all and writes nothing" {
	expect 0 cudaenv install --dry-run
	contains "$out" libcublas
	contains "$err" 'components = cublas'
	absent .cudaenv
	absent "$ROOT"
}

@test "nothing is written unless the install succeeds" {
	FAKE_NVCC_ERROR='error: broken' expect 3 cudaenv run touch ran
	absent .cudaenv
	absent ran
	expect 1 cudaenv add nvjpeg
	contains "$err" "has no component 'nvjpeg'"
	absent .cudaenv
}

@test "a header that no source has is left out, with a warning" {
	put other.cu '#include <nvjpeg.h>'
	expect 0 cudaenv install
	contains "$err" 'going on without nvJPEG'
	contains "$(settings)" '|components = cublas|'
}

@test "outside a CUDA project, install is wrong usage and run only runs" {
	rm kernel.cu
	put Makefile 'all:'
	expect 2 cudaenv install
	expect 7 cudaenv run sh -c 'exit 7'
	expect 2 cudaenv add npp
	absent .cudaenv
	absent "$ROOT/versions"
}

@test "tested comes before installed, and that before the newest" {
	pretend_gcc 11
	given 11.8 12.1
	expect 0 cudaenv global 11.8
	recommends 11.8
	expect 0 cudaenv global --unset
	recommends 12.1
	put Dockerfile 'FROM nvidia/cuda:12.4.0-devel'
	recommends 12.4
	put Dockerfile 'FROM nvidia/cuda:12.6.0-devel' # The mirror lacks it.
	recommends 12.1
	CUDAENV_MIRROR=$SCRATCH/nowhere recommends 12.1
	contains "$err" 'choosing among the toolkits that are here'
}

@test "a system toolkit serves if it has what is needed" {
	local system=$SCRATCH/system/usr/local/cuda-12.2
	system_toolkit "$system" 12 2
	expect 0 cudaenv local auto --no-check
	same "$(cudaenv prefix)" "$system"
	rm .cudaenv
	expect 0 cudaenv install --dry-run
	contains "$err" 'would install'
	put "$system/include/cublas_api.h"
	CUDAENV_MIRROR=$SCRATCH/nowhere expect 0 cudaenv install --no-check
	same "$(cudaenv prefix)" "$system"
}

@test "a part or a library that was guessed, and that no source has, leaves no trace in the pin" {
	put Makefile 'LIBS = -lnvjpeg -lcudss'
	expect 0 cudaenv run true
	contains "$err" 'going on without nvJPEG'
	contains "$err" 'going on without cuDSS'
	lacks "$(<.cudaenv)" nvjpeg
	lacks "$(<.cudaenv)" cudss
}

@test "a source with no release that the code seems to need gives way to the next, and else is tried" {
	use_fake_conda
	put kernel.cu 'texture<float> t;'
	CUDAENV_SOURCES=conda expect 0 cudaenv run true
	contains "$err" 'kernel.cu:1 uses texture<...>, which 12.0 removed, but that gives way to the rest; trying CUDA 12.4'
	rm .cudaenv
	CUDAENV_SOURCES=conda,nvidia expect 0 cudaenv run printenv CUDAENV_ACTIVE
	same "$out" 11.8.0
}

@test "--fix also tries the releases that only a later source has" {
	use_fake_conda
	project . 12.4 'profile = minimal'
	CUDAENV_SOURCES=conda,nvidia FAKE_NVCC_ERROR='kernel.cu(1): error: no such luck' \
		expect 1 cudaenv run --fix --no-check nvcc -c kernel.cu -o kernel.o
	contains "$err" 'installing CUDA 11.8.0 (minimal) from nvidia'
}

@test "--fix fetches for three releases at most, counting installed ones that lack a part" {
	given 11.8 12.1 12.10 13.0
	project . 12.4 'profile = minimal' 'components = cublas'
	expect 0 cudaenv install --no-check
	FAKE_NVCC_ERROR='kernel.cu(1): error: no such luck' \
		expect 1 cudaenv run --fix --no-check nvcc -c kernel.cu -o kernel.o
	same "$(grep -c 'installing CUDA' <<<"$err")" 3
}

@test "--fix tries a release that the driver supports in full before a newer one" {
	fake_driver 12040 '89:RTX 4090'
	project . 11.8 'profile = minimal'
	FAKE_NVCC_ERROR='kernel.cu(1): error: no such luck' \
		expect 1 cudaenv run --fix --no-check nvcc -c kernel.cu -o kernel.o
	contains "$err" 'kernel.cu fails with CUDA 12.4'
}

@test "an installed release is passed over if its source lacks a part that the project wants" {
	given 12.10
	edit_release 12.10.0 'del manifest["libcublas"]'
	expect 0 cudaenv run printenv CUDAENV_ACTIVE
	same "$out" 12.4.1
	contains "$err" 'CUDA 12.4: '
}

@test "a release is passed over if the source has no build of the project's library for it" {
	own_mirror
	python3 "$LIB/fake_mirror.py" cudnn "$CUDAENV_MIRROR" 9.12.0 12
	put Makefile 'LIBS = -lcudnn' 'all:' $'\t@test -e $$CUDA_HOME/include/cudnn.h && echo $$CUDAENV_ACTIVE'
	expect 0 cudaenv run make
	[[ $out == 12.10.0* ]] || fail "not 12.10: $out"
	project . 13.0 'profile = minimal'
	put build.sh 'test -e "$CUDA_HOME/include/cudnn.h" && exit' 'echo "a.cu:1:10: fatal error: cudnn.h: No such file or directory" >&2; exit 1'
	expect 0 cudaenv run --fix sh build.sh
	contains "$(<.cudaenv)" 12.10
}

@test "a cmake command is not bound by the PyTorch of a setup.py beside it" {
	rm Makefile
	put CMakeLists.txt 'project(x CUDA)'
	put setup.py 'from torch.utils.cpp_extension import CUDAExtension'
	expect 0 cudaenv run sh -c 'true cmake -B build'
	same "$(settings)" 'version = 13.0|profile = minimal|retarget = true|'
}

@test "--fix changes the release if the pinned one's source lacks a part that the build needs" {
	given 12.10
	edit_release 12.10.0 'del manifest["libcufft"]'
	project . 12.10 'profile = minimal'
	put build.sh 'test -e "$CUDA_HOME/include/cufft.h" && exit' 'echo "a.cu:1:10: fatal error: cufft.h: No such file or directory" >&2; exit 1'
	expect 0 cudaenv run --fix sh build.sh
	contains "$err" 'cufft, to try again'
	lacks "$(cat .cudaenv)" 12.10
}

@test "a CMake cache that was committed from another machine gets no warning" {
	project . 12.4 'profile = minimal'
	put build/CMakeCache.txt CMAKE_CUDA_COMPILER:FILEPATH=/opt/old/bin/nvcc "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD"
	expect 0 cudaenv run true
	contains "$err" 'was configured for'
	sed -i "s|=$PWD|=/home/author/project|" build/CMakeCache.txt
	expect 0 cudaenv run true
	lacks "$err" 'was configured for'
}

@test "a release that a mirror has only in part is passed over" {
	edit_release 12.10.0 'del manifest["libcublas"]'
	recommends 12.4
	use_fake_conda
	put Makefile
	put other.cu '#include <cublas_v2.h>'
	for release in 11.8.0 12.1.1 12.4.0 12.4.1 13.0.2; do edit_release $release 'del manifest["libcublas"]'; done
	CUDAENV_SOURCES=nvidia,conda expect 0 cudaenv install
	same "$(headers 13.0.2 cublas_api.h)" 'cublas_api.h '
}

@test "a release whose NCCL would not load here is passed over" {
	use_fake_conda
	put Makefile 'LIBS = -lnccl'
	CUDAENV_SOURCES=conda expect 0 cudaenv run printenv CUDAENV_ACTIVE
	same "$out" 12.4.1+nccl2.27.3
}

@test "the command's switches count" {
	put Makefile 'SM = 35' 'CUDNN = 0' 'F = -arch=sm_$(SM)' 'ifeq ($(CUDNN),1)' 'LIBS = -lcudnn' endif
	expect 0 cudaenv run env SM=120 CUDNN=1 true
	same "$(settings)" 'version = 13.0|profile = minimal|cudnn = 9|retarget = true|'
}

@test "run installs what a pin or the shell asks for, and infers nothing" {
	CUDAENV_VERSION=12.1 expect 0 cudaenv run printenv CUDAENV_ACTIVE
	same "$out" 12.1.1
	absent .cudaenv
	project . 13.0 'profile = minimal' 'cudnn = 9'
	expect 0 cudaenv run printenv CUDAENV_ACTIVE
	contains "$out" 13.0.2+cudnn9
	same "$(settings)" '13.0|profile = minimal|cudnn = 9|'
}

@test "a checkout that cannot be written to still builds" {
	chmod a-w .
	expect 0 cudaenv run printenv CUDAENV_ACTIVE
	same "$out" 12.10.0
	contains "$err" 'going on without it'
}

@test "a project's text reaches .cudaenv and the terminal only as text" {
	mv Makefile $'a\nversion = 9.0\r\033[31m.mk'
	expect 0 cudaenv install
	lacks "$err$(<.cudaenv)" $'\033'
	lacks "$(<.cudaenv)" $'\r'
	same "$(grep -c '^version' .cudaenv) $(cudaenv local)" '1 12.10'
}

@test "a range obeys arch" {
	given 12.4 13.0
	project . '>=12' 'arch = 6.1'
	same "$(active)" 12.4.1
	project . '>=12' 'arch = 8.0'
	same "$(active)" 13.0.2
	project . latest 'arch = 3.5' 'profile = minimal'
	expect 1 cudaenv exec true
	contains "$err" "run 'cudaenv install'"
	expect 0 cudaenv install
	same "$(active)" 11.8.0
}

@test "parts bring the parts that they need, from every source" {
	use_fake_conda
	for source in nvidia conda; do
		export CUDAENV_SOURCES=$source
		given 12.4 --with cusolver
		same "$(headers 12.4.1 cublas_api.h cusparse.h npp.h)" 'cublas_api.h cusparse.h '
		expect 0 cudaenv uninstall 12.4.1
		given 12.4
		given 12.4 --with cusolver
		same "$(headers 12.4.1 cublas_api.h cusparse.h npp.h)" 'cublas_api.h cusparse.h '
		expect 0 cudaenv uninstall 12.4.1
	done
}

@test "a lock has those parts, and one that lacks them still installs" {
	project . 12.4 'profile = minimal' 'components = cusolver'
	expect 0 cudaenv lock
	expect 0 cudaenv install --locked
	same "$(headers 12.4.1 cublas_api.h cusolverDn.h)" 'cublas_api.h cusolverDn.h '
	expect 0 cudaenv uninstall 12.4.1
	sed -i '/^libcublas\|^libcusparse/d' .cudaenv.lock
	expect 0 cudaenv install --locked
	same "$(headers 12.4.1 cublas_api.h cusolverDn.h)" 'cusolverDn.h '
}

@test "static is a package of its own only for conda, and follows each math library" {
	use_fake_conda
	given 13.0 --with cublas,static
	export CUDAENV_SOURCES=conda
	given 12.4 --with cublas
	given 12.4 --with static
	[[ -e $ROOT/versions/12.4.1/share/builds/libcublas-static ]]
	absent "$ROOT/versions/12.4.1/share/builds/libnpp-static"
	given 12.4 --with npp
	[[ -e $ROOT/versions/12.4.1/share/builds/libnpp-static ]]
}

@test "add and remove edit the file in place, and install" {
	printf '# mine\r\nversion: 12.4 ; why\r\nprofile = minimal' >.cudaenv
	expect 0 cudaenv add npp cudnn@8 cuda-gdb arch=8.0,9.0
	same "$(<.cudaenv)" $'# mine\r\nversion: 12.4 ; why\r\nprofile = minimal\r\ncomponents = npp, gdb\r\ncudnn = 8\r\narch = 8.0,9.0\r'
	same "$(active)" 12.4.1+cudnn8.9.7
	expect 0 cudaenv remove npp cudnn arch
	same "$(<.cudaenv)" $'# mine\r\nversion: 12.4 ; why\r\nprofile = minimal\r\ncomponents = gdb\r'
	same "$(active)" 12.4.1
}

@test "add keeps the lock current, and its release" {
	given 12.4.0
	project . 12.4 'profile = minimal'
	expect 0 cudaenv lock
	expect 0 cudaenv add npp
	contains "$(<.cudaenv.lock)" 'libnpp = 12.4.0'
	expect 0 cudaenv install --locked
	expect 0 cudaenv remove npp
	lacks "$(<.cudaenv.lock)" libnpp
	expect 0 cudaenv install --locked
}

@test "a bad item changes nothing" {
	project . 12.4 'profile = minimal'
	local before item
	before=$(snapshot .)
	for item in gcc gcc@new cudnn@x redirct=true arch=fast 12.1 npp@3 ../x driver $'arch=8.0\nversion=9' arch=; do
		expect 2 cudaenv add npp "$item"
	done
	expect 1 cudaenv add nppp
	contains "$err" "did you mean 'npp'?"
	expect 1 cudaenv add cudnn@7
	expect 1 cudaenv remove npp
	expect 2 cudaenv remove version
	expect 0 cudaenv add npp --dry-run
	same "$(snapshot .)" "$before"
}

@test "add in a project with no pin infers the rest, and a version beats the guesses" {
	put CMakeLists.txt 'find_package(CUDAToolkit 13.0 REQUIRED)'
	put kernel.cu 'texture<float> t;'
	expect 0 cudaenv add version=12.4 npp
	same "$(settings)" '12.4|components = npp, cublas|profile = minimal|retarget = true|'
}

@test "install --with says what activates a library" {
	project . 12.4 'profile = minimal'
	expect 0 cudaenv install --with cudnn@8
	contains "$err" "'cudaenv add cudnn@8'"
	expect 0 cudaenv add cudnn@8
	lacks "$err" 'cudaenv add'
}

@test "a tree with more than a pin asks for is rebuilt with no download" {
	given 12.4 --with cudnn@8.9.6,cutensor
	project . 12.4 'cudnn = 8'
	serve "$TEST_FAKE_MIRROR"
	expect 0 cudaenv run printenv CUDAENV_ACTIVE
	same "$out" 12.4.1+cudnn8.9.6
	lacks "$(cat "$SERVER/log" 2>/dev/null)" .tar.xz
}
