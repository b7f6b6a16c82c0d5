#!/usr/bin/env bats
# A newer glibc than the toolkits know, and Debian's own scattered package.

load ../lib/common
load ../lib/real
load ../lib/roots

@test "on Debian 13, 12.4.1 and 12.8.1 validate, and sinpi builds in host and device code" {
	need_root
	use_real_mirror mirror-libs
	local with_12_4=$URL
	use_real_mirror
	new_system trixie
	cp -R "$TEST_PREFIX"/* "$SYSTEM/usr/local/"
	cat >"$SYSTEM/root/pi.cu" <<-'EOF'
		#include <cmath>
		#include <cstdio>
		__global__ void wave(double *x) { *x = sinpi(*x) + cospif(0.5f) + rsqrt(4.0); }
		int main(int argc, char **) { printf("%g %d.%d\n", sinpi(argc / 2.0), __GLIBC__, __GLIBC_MINOR__); }
	EOF
	# 12.4 takes gcc 13, and 12.8 the default 14.
	expect 0 inside "CUDAENV_MIRROR=$with_12_4 cudaenv install 12.4.1 --profile minimal; cudaenv install 12.8.1"
	contains "$err" "CUDA 12.4.1 will use gcc 13"
	expect 0 inside 'cd; for release in 12.4 12.8; do cudaenv exec $release nvcc pi.cu -o pi; ./pi; done'
	same "$out" $'1 2.41\n1 2.41'

	expect 3 inside 'CUDAENV_GLIBC_FIX=off cudaenv install 12.8.1'
	contains "$err" "clash with those of glibc 2.41"
	expect 0 inside 'cp -a "$(cudaenv prefix 12.8)" /usr/local/cuda-12.8; cudaenv uninstall 12.8.1; cudaenv adopt; cudaenv check 12.8'
	contains "$out" "as local-12.8, through a view"
	lacks "$(<"$SYSTEM/usr/local/cuda-12.8/include/crt/math_functions.h")" CUDAENV
}

@test "on Debian unstable, 11.8 builds <regex> and Thrust with g++-11" {
	need_root
	use_real_mirror
	new_system sid
	cp -R "$TEST_PREFIX"/* "$SYSTEM/usr/local/"
	(cd "$SYSTEM/root" && put_heavy_program)
	expect 0 inside 'cd; cudaenv install 11.8 >&2; cudaenv exec 11.8 nvcc heavy.cu -o heavy; ./heavy; cudaenv exec 11.8 nvcc -dryrun -c heavy.cu'
	same "$out" '11 1 6'
	contains "$err" --gnu_version=110
}

@test "Debian's nvidia-cuda-toolkit is adopted through a view that builds" {
	need g++-11 apt-get
	[[ -e /etc/apt/sources.list.d/debian.sources ]] || unavailable "this needs Debian's package sources"
	local debs=$TEST_CACHE/debian-cuda deb
	if [[ ! -d $debs ]]; then
		mkdir -p apt/{parts,lists/partial,cache/archives/partial,debs}
		sed 's/^Components:.*/Components: main non-free/' /etc/apt/sources.list.d/debian.sources >apt/parts/all.sources
		local options=(-qq -oDir::Etc::sourcelist=/dev/null "-oDir::Etc::sourceparts=$PWD/apt/parts"
			"-oDir::State::Lists=$PWD/apt/lists" "-oDir::Cache=$PWD/apt/cache" -oAPT::Sandbox::User=root)
		apt-get "${options[@]}" update
		(cd apt/debs && apt-get "${options[@]}" download nvidia-cuda-{toolkit,dev} libcudart11.0 lib{thrust,cub,cu++}-dev)
		mv apt/debs "$debs"
	fi
	for deb in "$debs"/*.deb; do dpkg-deb -x "$deb" "$SCRATCH/system"; done
	touch "$SCRATCH/system/usr/include/curses.h"
	expect 0 cudaenv adopt
	expect 0 cudaenv adopt "$SCRATCH/system/usr/lib/cuda"
	same "$(installed)" debian-11.8
	expect 0 cudaenv check 11.8
	write_program
	builds 11.8.0 cudaenv exec 11.8 nvcc
	absent "$ROOT/versions/debian-11.8/include/curses.h"
}
