#!/usr/bin/env bats
# The redirecting library runs inside other people's programs, and must not disturb them.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	given 12.4
	project . 12.4 'redirect = true'
	TOOLKIT=$ROOT/versions/12.4.1
	program ld 'exit 0'
}

within() { cudaenv exec --no-check bash -c "$1"; }

@test "no hang, no lost dlerror or errno, no overflow of a small stack, and glob sees what open sees" {
	local check
	put joins.c '#include <pthread.h>' '#include <stdio.h>' 'static void *look(void *p) { fopen("/", "r"); return p; }' \
		'__attribute__((constructor)) static void start(void) { pthread_t t; pthread_create(&t, 0, look, 0); pthread_join(t, 0); }'
	cc -shared -fPIC -pthread joins.c -o joins.so
	cc -pthread "$LIB/bystander.c" -o bystander -ldl
	for check in dlerror errno constructor glob realpath link threads; do
		expect 0 cudaenv exec --no-check timeout 60 ./bystander $check
	done
}

@test "the library is clean under the sanitizers, with threads" {
	local kind
	for kind in address,undefined thread; do
		cc -g -pthread -fsanitize=$kind -fno-sanitize-recover=all -fno-delete-null-pointer-checks -fno-sanitize=nonnull-attribute \
			-I"$TEST_SOURCE/src" "$LIB/bystander.c" "$TEST_SOURCE"/shims/redirect/*.c -o bystander -ldl ||
			unavailable "gcc has no -fsanitize=$kind"
		unset ASAN_OPTIONS UBSAN_OPTIONS # Their log directory would be made before the library can run.
		# ThreadSanitizer may not start where addresses are randomised widely.
		local fixed=(setarch -R)
		"${fixed[@]}" true 2>/dev/null || fixed=()
		CUDAENV_REDIRECT=$TOOLKIT expect 0 "${fixed[@]}" ./bystander threads
		CUDAENV_REDIRECT=$TOOLKIT expect 0 "${fixed[@]}" ./bystander link
	done
}

@test "a path with .. means the same to open, to a linker and in LD_RUN_PATH" {
	local path
	for path in /opt/cuda-9.2/bin/../lib64 /opt/cuda-9.2/../cuda-9.1/lib64 /usr/lib/../local/./cuda-9.2/lib64 /opt/cuda/11.1/../lib64; do
		same "$(within "cat $path/libcudart.so")" 12.4.1
	done
	within 'test /opt/cuda-9.2/bin/../.. -ef /opt && test /usr/local/cuda-9.2/../../lib -ef /usr/lib'
	program ld 'echo "$* $LD_RUN_PATH"'
	same "$(within 'LD_RUN_PATH=/opt/cuda/lib64 ./ld -L/opt/cuda-9.2/../lib -L/opt/cuda/bin/../lib64')" \
		"-L/opt/lib -L$TOOLKIT/bin/../lib64 $TOOLKIT/lib64"
}

@test "only a linker has its arguments redirected" {
	local name
	for name in gen-ld.sh gen-ld ld.sh ld.so build-mold; do
		program $name 'echo "$1"'
		same "$(within "./$name /opt/cuda/x")" /opt/cuda/x
	done
	for name in ld.gold ld.lld-14 x86_64-linux-gnu-ld.bfd x86_64-conda-linux-gnu-ld mold; do
		program $name 'echo "$1"'
		same "$(within "./$name /opt/cuda/x")" "$TOOLKIT/x"
	done
}

@test "find -execdir reads in the toolkit, and changes nothing there" {
	chmod -R u+w "$TOOLKIT"
	expect 0 within 'find /opt/cuda-9.2/ -name "libcudart.so" -execdir cat {} \;'
	same "$out" 12.4.1
	expect 0 within 'find /opt/cuda-9.2/bin -name ptxas -execdir sh -c "cd ../include; touch new; cd $PWD && touch mine" \;'
	contains "$err" "cudaenv: refusing to change 'new'"
	absent "$TOOLKIT/include/new"
	[[ -e mine ]]
}

@test "what CMake and Meson link through a fixed path installs, and starts without cudaenv" {
	need cmake meson ninja
	chmod -R u+w "$TOOLKIT"
	echo 'int seven(void) { return 7; }' | cc -shared -fPIC -xc - -Wl,-soname,libseven.so -o "$TOOLKIT/lib64/libseven.so"
	put m.c 'int seven(void);' 'int main(void) { return seven(); }'
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.13)' 'project(m C)' 'add_executable(m m.c)' \
		'target_link_libraries(m /opt/cuda-9.2/lib64/libseven.so)' 'set_target_properties(m PROPERTIES INSTALL_RPATH /mine)' \
		'install(TARGETS m DESTINATION bin)'
	put meson.build "project('m', 'c')" "seven = meson.get_compiler('c').find_library('seven', dirs: '/opt/cuda-9.2/lib64')" \
		"executable('m', 'm.c', dependencies: seven, install: true, install_rpath: '/mine')"
	expect 0 within 'cmake -GNinja -Bc && ninja -C c && cmake --install c --prefix from-cmake'
	expect 0 within 'meson setup m --prefix "$PWD/from-meson" && meson install -C m'
	local built
	for built in c/m m/m from-cmake/bin/m from-meson/bin/m; do expect 7 $built; done
	contains "$(readelf -d from-cmake/bin/m)" "[$TOOLKIT/lib64:/mine]"
	contains "$(readelf -d from-meson/bin/m)" "[/mine:$TOOLKIT/lib64]"
}
