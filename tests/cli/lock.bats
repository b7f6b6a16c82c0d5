#!/usr/bin/env bats
# Lock files, and mirrors for machines without a network.

load ../lib/common

@test "a lock has both platforms in a stable order, and no host" {
	serve "$TEST_FAKE_MIRROR"
	project . "version = 12.4" "profile = minimal" "cudnn = 8"
	expect 0 cudaenv lock
	local first
	first=$(<.cudaenv.lock)
	same "$(sed -E '1d; s/ [0-9a-f]{64}$//' <<<"$first" | tr '\n' '|')" \
		"format = 1|request = install 12.4 --profile minimal --with cudnn@8|release = 12.4.1|source = nvidia|cudnn = 8.9.7||[linux-x86_64]|cuda_cccl = 12.4.0|cuda_cudart = 12.4.1|cuda_nvcc = 12.4.1|cuda_nvrtc = 12.4.1|cudnn = 8.9.7.29|libcublas = 12.4.1||[linux-sbsa]|cuda_cccl = 12.4.0|cuda_cudart = 12.4.1|cuda_nvcc = 12.4.1|cuda_nvrtc = 12.4.1|cudnn = 8.9.7.29|libcublas = 12.4.1|"
	lacks "$first" 127.0.0.1
	cudaenv lock --upgrade
	same "$(<.cudaenv.lock)" "$first"
}

@test "the locked release is used although a newer one matches" {
	given 12.4.0
	project . 12.4
	cudaenv lock
	given 12.4.1
	same "$(cudaenv current --short) $("$ROOT/shims/ptxas")" "12.4.0 $ROOT/versions/12.4.0/bin/ptxas"
	cudaenv uninstall 12.4.0
	expect 1 cudaenv current
	expect 0 cudaenv install
	same "$(cudaenv current --short)" 12.4.0
	cudaenv lock --upgrade
	same "$(cudaenv current --short)" 12.4.1
}

@test "--locked needs a lock that is current" {
	project . 12.4
	expect 1 cudaenv install --locked
	contains "$err" "cudaenv lock"
	cudaenv lock
	project . 12.1
	expect 1 cudaenv install --locked
	contains "$err" stale
	absent "$ROOT"
	expect 0 cudaenv install
	contains "$err" "warning: ignoring"
	expect 2 cudaenv install --locked 12.4
}

@test "a lock can only select what the manifest lists" {
	project . 12.4
	cudaenv lock
	cp .cudaenv.lock good
	local other
	other=$(sha256sum <"$TEST_FAKE_MIRROR/cuda/redist/cuda_nvcc/linux-x86_64/cuda_nvcc-linux-x86_64-12.1.1-archive.tar.xz")
	sed -Ei "s/^(cuda_nvcc = \S+) .*/\1 ${other%% *}/" .cudaenv.lock
	expect 1 cudaenv install --locked
	contains "$err" "but the source lists"
	sed "s/^cuda_nvcc = .*/&\nnvidia_driver = 1 ${other%% *}/" good >.cudaenv.lock
	expect 1 cudaenv install --locked
	sed /^cuda_nvcc/d good >.cudaenv.lock
	expect 1 cudaenv install --locked
	absent "$ROOT"
}

@test "a changed digest is refused even when the release is installed" {
	project . 12.4
	cudaenv install
	cudaenv lock
	sed -Ei "s/^(cuda_nvcc = \S+) .*/\1 $(printf '0%.0s' {1..64})/" .cudaenv.lock
	expect 1 cudaenv install --locked
}

@test "a mirror serves as a path, a file URL and through any web server" {
	serve "$TEST_FAKE_MIRROR"
	project . "version = 12.4" "cudnn = 8.9" "nccl = 2"
	cudaenv install
	cudaenv lock
	local before mirror
	before=$(snapshot "$ROOT/versions")
	expect 0 cudaenv mirror "$SCRATCH/usb stick"
	: >"$SERVER/log"
	expect 0 cudaenv mirror "$SCRATCH/usb stick"
	same "$(grep -c xz "$SERVER/log" || :)" 0
	stop_servers

	serve "$SCRATCH/usb stick"
	for mirror in "$SCRATCH/usb stick" "file://$SCRATCH/usb%20stick" "$URL"; do
		rm -rf "$ROOT"
		CUDAENV_MIRROR=$mirror expect 0 cudaenv install --locked
		same "$(snapshot "$ROOT/versions")" "$before"
		CUDAENV_MIRROR=$mirror expect 0 cudaenv versions --remote --json
		same "$(json "*(r['version'] for r in j)")" 12.4.1
	done
}

@test "offline contacts nothing, and a directory still serves" {
	serve "$TEST_FAKE_MIRROR"
	export CUDAENV_OFFLINE=1
	expect 1 cudaenv install 12.4
	contains "$err" "'offline' is on"
	expect 1 cudaenv versions --remote
	absent "$SERVER/log"
	CUDAENV_MIRROR=$TEST_FAKE_MIRROR given 12.4
}
