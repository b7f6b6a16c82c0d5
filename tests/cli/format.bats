#!/usr/bin/env bats
# What earlier releases stored.

load ../lib/common

@test "a root of format 1 opens whole, with its project, lock and settings" {
	tar -xzf "$TEST_SOURCE/tests/fixtures/root-1.tar.gz" -C "$HOME"
	ROOT=$HOME/root
	export CUDAENV_MIRROR=/nowhere
	same "$(installed)" "12.4.0 12.4.0+cudnn8.9.7 12.4.1"
	same "$(cudaenv global)" 12.4.1
	expect 0 cudaenv verify
	cd ~/project
	expect 0 cudaenv install --locked
	same "$(cudaenv current --short) $(cudaenv exec printenv CUDAARCHS)" "12.4.0+cudnn8.9.7 80;90"
	same "$(cudaenv gc)" "nothing to free"
	expect 0 cudaenv global -
	same "$(cudaenv global)" 12.4.0
}

@test "a root by 1a5f8df opens whole and builds, also where it made bin/nvcc a script" {
	tar -xzf "$TEST_SOURCE/tests/fixtures/root-1a5f8df.tar.gz" -C "$HOME"
	export CUDAENV_ROOT=$HOME/root CUDAENV_MIRROR=/nowhere
	local before
	before=$(snapshot ~/project)
	expect 0 cudaenv verify
	cd ~/project
	expect 0 cudaenv install --locked
	contains "$(cudaenv run nvcc --version)" "release 12.4"
	same "$(snapshot ~/project)" "$before"

	cd
	mkdir bin
	printf '#!/bin/sh\nexec /usr/bin/g++ -U__GNUC__ -D__GNUC__=9 "$@"\n' >bin/g++-9
	chmod +x bin/g++-9
	export PATH=$PATH:$HOME/bin CUDAENV_GCC=9
	contains "$(cudaenv exec 11.4 nvcc --show)" "PATH=$HOME/root/compilers/wrappers/"
	contains "$(cudaenv exec 11.4 nvcc --version)" "release 11.4"
	expect 0 cudaenv verify
}

@test "a root of a newer format is refused, untouched" {
	given 12.4
	echo 2 >"$ROOT/format"
	local before command
	before=$(snapshot "$ROOT")
	for command in versions "install 12.1" "uninstall 12.4" gc "verify --repair" "global 12.4" "local 12.4" "exec 12.4 true" "check 12.4"; do
		# shellcheck disable=SC2086
		expect 1 cudaenv $command
		contains "$err" "upgrade cudaenv"
	done
	expect 126 "$ROOT/shims/nvcc"
	same "$(snapshot "$ROOT")" "$before"
}

@test "a lock of a newer format is refused, and not overwritten" {
	project . 12.4
	echo "format = 2" >.cudaenv.lock
	expect 1 cudaenv install
	expect 1 cudaenv lock
	contains "$err" "upgrade cudaenv"
	same "$(<.cudaenv.lock)" "format = 2"
}
