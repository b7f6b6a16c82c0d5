# For tests with real toolkits: a real program, and a root that the tests of one file share.

# Writes main.cu, whose program prints the versions of its compiler and its headers. The
# heavy C++ headers are left to the test kernel, which every install compiles.
write_program() {
	cat >main.cu <<-'EOF'
		#include <cstdio>
		__global__ void halve(float *x) { *x /= 2; }
		int main() {
			auto minor = [](int version) { return version % 1000 / 10; };
			int runtime = 0;
			cudaRuntimeGetVersion(&runtime);
			printf("%d.%d %d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION / 1000, minor(CUDART_VERSION));
		}
	EOF
}

# heavy.cu prints the host compiler's major version, and then "1 6".
put_heavy_program() {
	cat >heavy.cu <<-'EOF'
		#include <cstdio>
		#include <regex>
		#include <thrust/host_vector.h>
		#include <thrust/reduce.h>
		int main() {
			thrust::host_vector<int> twos(3, 2);
			printf("%d %d %d\n", __GNUC__, std::regex_match("ab", std::regex("a.")), thrust::reduce(twos.begin(), twos.end()));
		}
	EOF
}

write_build_files() {
	cat >CMakeLists.txt <<-'EOF'
		cmake_minimum_required(VERSION 3.18)
		project(real LANGUAGES CXX CUDA)
		find_package(CUDAToolkit REQUIRED)
		add_executable(main main.cu)
		set_target_properties(main PROPERTIES CUDA_RUNTIME_LIBRARY None)
		target_link_libraries(main CUDA::cudart)
	EOF
	cat >meson.build <<-'EOF'
		project('real', 'cuda', 'cpp')
		executable('main', 'main.cu', dependencies: dependency('cuda', modules: ['cudart']))
	EOF
}

# builds RELEASE NVCC...: the command compiles and links a program that then says it is that release's.
builds() {
	rm -f main
	expect 0 "${@:2}" main.cu -o main
	same "$(./main)" "${1%.*} ${1%.*}"
}

builds_every_way() {
	project "in-$1" "$1"
	write_program
	builds "$1" bash -c 'eval "$(cudaenv init bash)"; cd "$0" && nvcc "../$1" -o ../main' "in-$1"
	builds "$1" cudaenv exec "$1" nvcc
	builds "$1" env -i "PATH=$ROOT/shims:/usr/bin" sh -c 'cd "$0" && nvcc "../$1" -o ../main' "in-$1"
	builds "$1" env -i PATH=/usr/bin sh -c '. "$0" && nvcc "$@"' "$ROOT/env/$1.sh"
}

# builds_with_cmake_and_meson RELEASE: in a project that pins it.
builds_with_cmake_and_meson() {
	need cmake meson ninja
	write_build_files
	expect 0 cudaenv exec sh -c 'cmake -GNinja -B "cmake-$0" && ninja -C "cmake-$0" && meson setup "meson-$0" && ninja -C "meson-$0"' "$1"
	same "$(cudaenv exec "./cmake-$1/main"), $(cudaenv exec "./meson-$1/main")" "${1%.*} ${1%.*}, ${1%.*} ${1%.*}"
}

# In setup_file: installs into the root that the tests then enter with enter_shared_root.
install_for_file() {
	enter_scratch "$BATS_FILE_TMPDIR"
	has_real_mirror || return 0
	use_real_mirror
	expect 0 cudaenv install "$@"
	stop_servers
}

enter_shared_root() {
	enter_scratch "$BATS_TEST_TMPDIR"
	use_real_mirror
	ROOT=$(cd "$BATS_FILE_TMPDIR/home/.local/share/cudaenv" && pwd -P)
	export CUDAENV_ROOT=$ROOT
}
