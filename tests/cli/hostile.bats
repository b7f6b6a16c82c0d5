#!/usr/bin/env bats
# Archives, manifests and project files that mean harm, or are only untidy.

load ../lib/common

# refused PYTHON MESSAGE: an install with that edit fails, and leaves nothing anywhere.
refused() {
	rm -rf "$SCRATCH/mirror"
	edit_release 12.4.1 "$1"
	expect 1 cudaenv install 12.4.1 --profile minimal
	contains "$err" "$2"
	absent "$ROOT/versions/12.4.1"
	same "$(find "$SCRATCH" -name 'escaped*')" ""
}

@test "no name in an archive leads out of its directory" {
	refused 'replace("cuda_cccl", {"../../escaped": "x"})' "leads out"
	refused "replace('cuda_cccl', {'a': member('$SCRATCH/escaped', size=1)})" "leads out"
	refused 'replace("cuda_cccl", {"a\x1b[2J": "x"})' 'a\x1b[2J'
}

@test "no link in an archive leads out, or is written through" {
	refused "replace('cuda_cccl', {'out': '-> $SCRATCH', 'out/escaped': 'x'})" "a link that leads out"
	refused 'replace("cuda_cccl", {"lib/out": "-> ../../..", "lib/out/escaped": "x"})' "a link that leads out"
	refused 'replace("cuda_cccl", {"here": "-> .", "up": "-> here/.."})' "a link that leads out"
	refused 'replace("cuda_cccl", {"in": "-> include", "in/escaped": "x"})' "is a link or a file"
	refused 'replace("cuda_cccl", {"a": member("top/a", tarfile.LNKTYPE, linkname="/etc/passwd")})' "leads out"
	refused 'replace("cuda_cccl", {"a": member("top/a", tarfile.LNKTYPE, linkname="top/none")})' "hard link to no file"
}

@test "one component cannot write through another's link" {
	refused 'replace("cuda_cccl", {"extras/door": "-> ../bin"}); replace("cuda_nvcc", {"extras/door/file": "x"})' "is a link or a file"
}

@test "devices, FIFOs and repeated names are refused; setuid bits are dropped" {
	refused 'replace("cuda_cccl", {"a": member("top/a", tarfile.CHRTYPE, devmajor=1, devminor=3)})' "not a file"
	refused 'replace("cuda_cccl", {"a": member("top/a", tarfile.FIFOTYPE)})' "not a file"
	refused 'replace("cuda_cccl", {"a": "1", "b": member("top/a", size=1)})' "File exists"
	edit_release 12.1.1 'replace("cuda_cccl", {"a": member("top/bin/sü", size=1, mode=0o6777), "b": member("top/bin/twin", tarfile.LNKTYPE, linkname="top/bin/sü")})'
	LANG=C given 12.1
	same "$(stat -c %a "$ROOT"/versions/12.1.1/bin/{sü,twin} | xargs)" "555 555"
}

@test "a manifest cannot name a path or a host" {
	local value
	for value in ../../../escaped a/../../../../escaped /etc/passwd //127.0.0.1/x "$(closed_port)/x" 'a/%2e%2e/b' 'a?b'; do
		refused "manifest['cuda_nvcc']['linux-x86_64']['relative_path'] = '$value'" "unacceptable relative_path"
	done
	refused 'manifest["cuda_nvcc"]["version"] = "../escaped"' "unacceptable version"
	refused 'manifest["cuda_nvcc"]["linux-x86_64"]["sha256"] = "../escaped"' "unacceptable sha256"
	rm -rf "$SCRATCH/mirror"
	edit_release 12.4.1 'manifest["cuda_/../../../escaped"] = manifest["cuda_gdb"]'
	given 12.4.1 --profile full
	contains "$err" "unacceptable name"
	same "$(find "$SCRATCH" -name 'escaped*')" ""
}

@test "past each limit, the refusal is clear and needs little memory" {
	# ASan reserves terabytes of address space.
	if ! is_sanitized; then
		cudaenv() { (ulimit -v 800000 && command cudaenv "$@"); }
	fi
	refused 'manifest["padding"] = "x" * (9 << 20)' "longer than 8388608 bytes"
	refused 'import lzma; replace("cuda_cccl", data=lzma.compress(member("top/big", size=1 << 40).tobuf(tarfile.GNU_FORMAT) + bytes(9999)))' "unpacks to more than"
	refused 'import gzip; replace("cuda_cccl", data=gzip.compress(member("top/d", tarfile.DIRTYPE).tobuf() * 250001, 1))' "more than 250000 entries"
	# The block's header asks for a dictionary of 1 GiB.
	local greedy='import zlib; data = bytearray(pack("top", {"a": "x"})); data[16] = 36; data[20:24] = zlib.crc32(data[12:20]).to_bytes(4, "little"); replace("cuda_cccl", data=bytes(data))'
	CUDAENV_JOBS=1 refused "$greedy" "MiB of memory"
	CUDAENV_JOBS=4 refused "$greedy" "MiB of memory"
}

@test "an archive packed with xz -9 fits the memory budget" {
	edit_release 12.4.1 'import lzma
for key in "cuda_cccl", "cuda_nvcc", "cuda_cudart", "libcublas":
    replace(key, data=lzma.compress(lzma.decompress(pack("top", components("12.4.1")[key])), preset=9))'
	CUDAENV_JOBS=8 expect 0 timeout 60 cudaenv install 12.4.1
}

@test "a project file that is no short text never hangs anything" {
	given 12.4
	local make
	for make in "mkfifo" "mkdir" "ln -s /dev/zero" "ln -s nowhere" "truncate -s 1G" "install -m 0 /dev/null"; do
		rm -rf .cudaenv
		$make .cudaenv
		expect 1 timeout 20 cudaenv current
		contains "$err" "$PWD/.cudaenv"
		contains "$err" "hint:"
		expect 126 timeout 20 "$ROOT/shims/nvcc"
		expect 0 timeout 20 bash -c 'eval "$(cudaenv init bash)"; _cudaenv_prompt; echo alive'
		same "$out" alive
	done
}

@test "no content of a project file or a lock runs, selects a path or reaches the terminal" {
	given 12.4
	local text
	for text in '$(touch ran)' '`touch ran`' "12.4'; touch ran; '" $'\e]0;title\a' $'12.4\n\e[2J = 1' ../../../usr /usr \
		$'12.4\narch = 8.0;touch ran' $'12.4\nroot = /tmp\nmirror = x'; do
		printf '%s\n' "$text" >.cudaenv
		bash --norc -ic 'eval "$(cudaenv init bash)"; echo "home=$CUDA_HOME"' >said 2>&1 </dev/null
		lacks "$(<said)" $'\e'
		grep -qx -e "home=$TEST_PREFIX/libexec/cudaenv/unmet" -e "home=$ROOT/versions/12.4.1" said
	done
	project . 12.4
	printf 'request = install 12.4\nsource = nvidia\nrelease = \e[2J../x\n' >.cudaenv.lock
	expect 1 cudaenv current
	contains "$err" '.cudaenv.lock:3: '"'"'\x1b[2J../x'
	absent ran
}

@test "a deleted or unreadable working directory is in no project" {
	given 12.4
	cudaenv global 12.4 --no-check
	mkdir gone locked
	(cd gone && rmdir ../gone && same "$(cudaenv current --short)" 12.4.1 && expect 1 cudaenv local 12.4)
	(cd locked && chmod 0 . && same "$("$ROOT/shims/ptxas")" "$ROOT/versions/12.4.1/bin/ptxas")
	chmod 700 locked
}

@test "an unset or read-only home is handled" {
	CUDAENV_ROOT=$SCRATCH/root expect 0 env -u HOME cudaenv install 12.4
	expect 0 env -u HOME cudaenv current
	chmod a-w "$HOME"
	expect 1 cudaenv install 12.4
	contains "$err" "Permission denied"
	contains "$err" CUDAENV_ROOT
	chmod u+w "$HOME"
}

@test "a root kept in ~/.cudaenv is not taken for a project file" {
	export CUDAENV_ROOT=$HOME/.cudaenv
	given 12.4
	cd ~
	same "$(cudaenv current --short)" system
}
