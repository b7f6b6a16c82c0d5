#!/usr/bin/env bats
# The habits of other tools, what a terminal shows, and what is kept only once.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

fits_80_columns() {
	same "$(awk 'length > 80 && NF > 2' <<<"$out")" ""
}

@test "upgrade moves a project within its pin, with its profile" {
	given 12.4.0
	project . 12.4
	expect 0 cudaenv upgrade
	same "$out" "upgraded this project from CUDA 12.4.0 to 12.4.1"
	absent "$(cudaenv prefix)/include/cublas_api.h"
	expect 0 cudaenv upgrade
	contains "$out" "newest match already"
	expect 1 cudaenv upgrade 13
	contains "$err" "cudaenv add version=13"
}

@test "upgrade renews a lock and its libraries, only after success, and for this machine" {
	given 12.1 --with cudnn@8.9.6
	project . '>=12' 'profile = minimal' 'cudnn = 8.9'
	expect 0 cudaenv lock
	cp .cudaenv.lock before
	fake_driver 12040 90:H100
	FAKE_RUN=wrong expect 3 cudaenv upgrade
	cmp before .cudaenv.lock
	expect 0 cudaenv upgrade
	same "$out" "upgraded this project from CUDA 12.1.1+cudnn8.9.6 to 12.4.1+cudnn8.9.7"
	expect 0 cudaenv install --locked
	same "$(cudaenv prefix)" "$ROOT/versions/12.4.1+cudnn8.9.7"
}

@test "upgrade moves the global choice within its minor version, or as far as it is told" {
	expect 1 cudaenv upgrade
	given 12.4.0 --with gdb,cudnn@8.9.6
	cudaenv global 12.4.0+cudnn8.9.6
	expect 0 cudaenv upgrade
	same "$(cudaenv global)" 12.4.1+cudnn8.9.7
	expect 0 cudaenv upgrade 12
	same "$(cudaenv global)" 12.10.0+cudnn8.9.7
	cudaenv which cuda-gdb
}

@test "lock says what changed" {
	given 12.4.0
	project . 12.4 'profile = minimal' 'components = gdb'
	given 12.4.0 --with gdb
	expect 0 cudaenv lock
	project . 12.4 'profile = minimal' 'components = npp'
	expect 0 cudaenv lock
	same "$err" $'cudaenv: added libnpp 12.4.0\ncudaenv: removed cuda_gdb 12.4.0'
	expect 0 cudaenv lock --upgrade
	same "$err" 'cudaenv: CUDA: 12.4.0 -> 12.4.1'
}

@test "a switch installs with --install, or when a person agrees; never by itself" {
	expect 1 cudaenv pin 12.1 <<<y
	on_terminal n cudaenv global 12.1
	contains "$out" "install it? [y/N]"
	same "$(installed)" ""
	on_terminal y cudaenv global 12.1
	same "$(cudaenv global)" 12.1.1
	project . 'cudnn = 8.9'
	expect 0 cudaenv pin --install 12.4
	same "$out$(cudaenv prefix)" "$ROOT/versions/12.4.1+cudnn8.9.7"
	cd ..
	expect 0 bash -c 'eval "$(cudaenv init bash)"; cudaenv shell --install 13.0 && echo "$CUDAENV_ACTIVE"'
	same "$out" 13.0.2
}

@test "familiar words get the right suggestion" {
	local pair
	for pair in "update:'upgrade'" "rm:'uninstall'" "sync:'cudaenv install'" "default:'global'"; do
		expect 2 cudaenv "${pair%:*}"
		contains "$err" "${pair#*:}"
	done
	SHELL=/bin/bash on_terminal '' cudaenv init
	contains "$out" "'cudaenv install'"
	lacks "$out" _cudaenv_sync
	contains "$(SHELL=/bin/bash cudaenv init)" _cudaenv_sync
}

@test "versions nests trees on a terminal, says what each would free, and is as before for a pipe" {
	given 12.1 12.4
	given 12.4 --with cudnn@8.9
	on_terminal '' cudaenv ls
	contains "$out" $'\n    +cudnn8.9.7 '
	contains "$out" 'cudaenv: ~/.local/share/cudaenv takes'
	expect 0 cudaenv ls
	same "$(head -n 1 <<<"$out" | xargs)$err" "NAME SOURCE PROFILE SIZE VERDICT"
	contains "$out" "  12.4.1+cudnn8.9.7 "

	taken() { find "$ROOT"/{versions,store} ! -type d -printf '%i %b\n' | sort -u | awk '{ sum += $2 * 512 } END { print sum }'; }
	local before
	before=$(taken)
	expect 0 cudaenv versions --json
	cudaenv uninstall 12.1 && cudaenv gc
	same "$(json "j[0]['frees']")" $((before - $(taken)))
}

@test "uninstall offers to take a release's trees together, and warns of this project's pin" {
	given 12.4 --with cudnn@8.9
	project . 12.4
	expect 1 cudaenv uninstall 12.4
	on_terminal n cudaenv uninstall 12.4
	same "$(installed)" "12.4.1 12.4.1+cudnn8.9.7"
	on_terminal y cudaenv uninstall 12.4
	contains "$out" "warning:"
	contains "$out" "pins"
	same "$(installed)" ""
}

@test "the licences and 'was not run' are said once" {
	expect 0 cudaenv install 12.1
	contains "$err" licences
	expect 0 cudaenv install 12.4
	lacks "$err" licences
	contains "$err" "was not run"
	expect 0 cudaenv global 12.4
	lacks "$err" "was not run"
	expect 3 cudaenv global 12.4 --require-gpu
	contains "$err" "was not run"
}

@test "help, doctor and compare fit 80 columns, and a command stays whole" {
	given 12.1 13.0
	on_terminal '' cudaenv --help
	fits_80_columns
	contains "$out" $'Everyday:\n  run '
	fake_driver 12020 70:V100
	mkdir ~/project && cd ~/project
	project . 13.0
	on_terminal '' cudaenv doctor
	fits_80_columns
	contains "$out" "'cudaenv install \"<=12.2\"'"
	contains "$out" "(~/.local/share/cudaenv/versions/13.0.2)"
	on_terminal '' cudaenv compare --no-check -- true
	fits_80_columns
	contains "$out" "log: "
}

@test "a file that two releases have in common is stored once, unless it has been edited" {
	given 12.1
	given 12.4
	contains "$(find "$ROOT/versions" -samefile "$ROOT/versions/12.4.1/bin/ptxas")" 12.1.1/
	local file
	for file in "$ROOT"/versions/12.1.1/{bin/{ptxas,nvlink,fatbinary,cudafe++},nvvm/bin/cicc}; do
		chmod u+w "$file" && printf '#!/bin/SH' 1<>"$file" && chmod u-w "$file"
	done
	given 13.0
	expect 0 cudaenv verify 13.0
	expect 0 cudaenv verify --repair
	expect 0 cudaenv verify
}

@test "conda's files are kept once: the user's cache does not grow, is never linked to, and is checked" {
	use_fake_conda
	export CUDAENV_SOURCES=conda CONDA_PKGS_DIRS=$SCRATCH/pkgs
	given 12.4
	absent "$CONDA_PKGS_DIRS"
	rm -rf "$ROOT" "$FAKE_CONDA_LOG"
	CONDA_SUBDIR=linux-64 FAKE_CONDA_LOG=/dev/null "$CUDAENV_CONDA" create --prefix none --no-deps cuda-{nvcc-impl,cudart-dev}=12.4.1 --json
	echo edited >>"$CONDA_PKGS_DIRS/cuda-cudart-dev-12.4.1-b0/include/cuda_runtime.h"
	local before
	before=$(snapshot "$CONDA_PKGS_DIRS")
	given 12.4
	same "$(snapshot "$CONDA_PKGS_DIRS")$(find "$CONDA_PKGS_DIRS" -type f -links +1)" "$before"
	lacks "$(grep -e --no-deps "$FAKE_CONDA_LOG")" cuda-nvcc-impl
	same "$(<"$ROOT/versions/12.4.1/include/cuda_runtime.h")" ""
}

@test "another host runs the test program without compiling it, and has a verdict of its own" {
	fake_driver 12040 90:H100
	expect 0 cudaenv install 12.4
	rm -r "$ROOT/hosts/$(uname -n)" "$FAKE_LOG"
	FAKE_RUN=wrong expect 0 cudaenv exec 12.4 true
	contains "$err" "wrong numbers"
	same "$(<"$FAKE_LOG")" run
	FAKE_GPUS=80:A100 expect 0 cudaenv global 12.4
	contains "$(<"$FAKE_LOG")" sm_80
	cudaenv uninstall 12.4
	same "$(ls "$ROOT/hosts")" ""
}

@test "the hook does not repeat what a command has just said" {
	given 13.0
	project . 13.0
	local line
	for line in 'sm_50:cudaenv add arch=5.0' 'not installed:cudaenv pin --force 12.1' 'not installed:echo 11.8 >.cudaenv; cudaenv current'; do
		on_terminal '' bash --norc -ic "eval \"\$(cudaenv init bash 2>/dev/null)\" 2>/dev/null; ${line#*:}; mkdir -p deep; cd deep"
		same "$(tr -s '\n ' ' ' <<<"$out" | grep -o "${line%%:*}")" "${line%%:*}"
	done
}

@test "a switch is turned on by its name alone, and another key needs its value" {
	project . 12.4
	expect 0 cudaenv add retarget run_path
	same "$(grep -c -e '^retarget = true$' -e '^run_path = true$' .cudaenv)" 2
	local key
	for key in version gcc arch profile components; do
		expect 2 cudaenv add "$key"
		contains "$err" "'$key' needs a value"
	done
}
