#!/usr/bin/env bats
# doctor FILE, on programs that gcc links against stand-ins for CUDA's libraries.

load ../lib/common
load ../lib/advice

setup() {
	enter_healthy
	OURS=$SCRATCH/cuda-12.4 OTHER=$SCRATCH/cuda-12.1
	system_toolkit "$OURS" 12 4
	system_toolkit "$OTHER" 12 1
	library "$OURS/lib64/libcudart.so.12"
	library "$OTHER/lib64/libcudart.so.12"
}

# library FILE [LINKER-ARGUMENT...]
library() {
	mkdir -p "$(dirname "$1")"
	gcc -shared -x c /dev/null -x none -o "$1" "-Wl,-soname,${1##*/},--no-as-needed" "${@:2}"
}

link_app() {
	gcc -x c - -x none -o app -Wl,--no-as-needed "$@" <<<'int main(void) { return 0; }'
}

# with_code KIND:SM[:PTX-MAJOR:PTX-MINOR]...: an app with these entries; KIND 1 is PTX, 2 machine code.
with_code() {
	python3 - "$@" >fatbin <<-'EOF'
		import struct, sys
		body = b""
		for word in sys.argv[1:]:
		    kind, sm, major, minor = (word.split(":") + ["0", "0"])[:4]
		    flags = {"a": 1 << 20, "f": 1 << 21}.get(sm[-1], 0)
		    body += struct.pack("<HHIQ8xHHI8xQ24x", int(kind), 257, 64, 8, int(minor), int(major), int(sm.rstrip("af")), flags)
		sys.stdout.buffer.write(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body)
	EOF
	link_app
	objcopy --add-section .nv_fatbin=fatbin app
}

# The loader is the judge of where a library comes from.
agrees_with_loader() {
	cudaenv doctor --json app >"$SCRATCH/stdout" || :
	out=$(<"$SCRATCH/stdout")
	same "$(json "j['libraries'][-1]['through']")" "$1"
	same "$(realpath "$(json "j['libraries'][-1]['path']")")" "$(realpath "$(ldd app | awk '/libcudart/ { print $3 }')")"
}

@test "libraries are found as the loader finds them" {
	link_app "$OURS/lib64/libcudart.so.12" '-Wl,--enable-new-dtags,-rpath,$ORIGIN/../cuda-12.4/lib64'
	agrees_with_loader RUNPATH
	export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$OTHER/lib64
	agrees_with_loader LD_LIBRARY_PATH
	library lib/libmodel.so "$OURS/lib64/libcudart.so.12"
	link_app lib/libmodel.so "-Wl,--disable-new-dtags,-rpath,$PWD/lib:$OURS/lib64"
	agrees_with_loader RPATH
	same "$(json "j['libraries'][0]['needed_by']")" libmodel.so
	expect 0 cudaenv doctor lib/libmodel.so
	contains "$out" "libcudart.so.12 => $OTHER/lib64/libcudart.so.12 (LD_LIBRARY_PATH)"
	LD_PRELOAD=$OURS/lib64/libcudart.so.12 expect 0 cudaenv doctor lib/libmodel.so
	contains "$out" "$OURS/lib64/libcudart.so.12 (LD_PRELOAD)"
}

@test "the loader's cache is read" {
	link_app "$OURS/lib64/libcudart.so.12"
	mkdir "$SCRATCH/system/etc"
	/sbin/ldconfig -X -f /dev/null -C "$SCRATCH/system/etc/ld.so.cache" "$OURS/lib64" 2>/dev/null || :
	quiet app
	same "$(json "j['libraries'][0]['path'], j['libraries'][0]['through']")" "$OURS/lib64/libcudart.so.12 ld.so.cache"
}

@test "library-missing" {
	library "$OURS/lib64/libcudnn.so.8"
	link_app "$OURS"/lib64/{libcudart.so.12,libcudnn.so.8}
	finds "error:library-missing error:library-missing" app
	same "$(json "j['findings'][1]['fix']")" "cudaenv add version=12 cudnn@8"
	mkdir -p "$SCRATCH/system/usr/local"
	mv "$OURS" "$SCRATCH/system/usr/local/"
	finds "error:library-missing error:library-missing" app
	cured app
	./app
}

@test "libraries of two toolkits are mixed" {
	library "$OURS/lib64/libcublas.so.12"
	link_app "$OURS"/lib64/{libcudart.so.12,libcublas.so.12}
	export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$OURS/lib64
	quiet app
	LD_LIBRARY_PATH=$OTHER/lib64:$LD_LIBRARY_PATH finds warning:mixed-toolkits app
	contains "$message" "libcudart.so.12 comes from CUDA 12.1"
	library "$OURS/lib64/libcublas.so.11"
	link_app "$OURS"/lib64/{libcudart.so.12,libcublas.so.11}
	finds warning:mixed-toolkits app
}

@test "a stub in the run path, and a runtime that is too new" {
	library "$OURS/lib64/stubs/libcuda.so.1"
	link_app "$OURS/lib64/stubs/libcuda.so.1" "-Wl,--disable-new-dtags,-rpath,$OURS/lib64/stubs"
	finds error:stub-on-library-path app
	library lib/libcudart.so.13
	link_app lib/libcudart.so.13 "-Wl,-rpath,$PWD/lib"
	finds error:driver-too-old app
	FAKE_CUDA=13000 quiet app
}

@test "no-code-for-gpu" {
	with_code 2:75 2:80 2:90a 1:90a:8:4
	quiet app
	same "$(json "*j['code'][0]['targets'], *j['code'][0]['for_gpus']")" "sm_75 sm_80 sm_90a compute_90a sm_90a"
	FAKE_GPUS=89:L4 quiet app
	FAKE_GPUS=100:B200 finds error:no-code-for-gpu app
	FAKE_GPUS=90:H100,70:V100 finds error:no-code-for-gpu app
	contains "$fix" code=sm_70
}

@test "PTX serves only if the driver can compile it" {
	with_code 2:52 1:52:8:4
	quiet app
	with_code 2:52 1:52:8:7
	finds error:ptx-jit-unavailable app
	contains "$message" "PTX from CUDA 12.8"
	FAKE_CUDA=12080 quiet app
	with_code 2:90 1:90:8:7
	quiet app
}

@test "a file that is no program is refused, and a damaged one does no harm" {
	local size status
	quiet true
	mkfifo pipe
	program script 'true'
	gcc -c -x c /dev/null -o object.o
	quiet object.o
	for file in missing . pipe script; do
		expect 1 cudaenv doctor $file
		contains "$err" "hint: name a program, a library or an object file"
	done
	with_code 2:90
	head -c 2000 app >short
	expect 1 cudaenv doctor short
	contains "$err" "cut short"
	size=$(stat -c %s app)
	for offset in 32 40 56 60 62 $(seq 64 56 700) $(seq $((size - 200)) 8 $((size - 8))); do
		cp app damaged
		printf '\377\377\377\377\377\377\377\177' | dd of=damaged bs=1 seek="$offset" conv=notrunc status=none
		status=0
		cudaenv doctor damaged >/dev/null 2>&1 || status=$?
		((status <= 1)) || fail "status $status for damage at $offset"
	done
}
