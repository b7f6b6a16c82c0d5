#!/usr/bin/env bats
# The command line itself, and the manual.

load ../lib/common

commands() {
	cudaenv --help | sed -n 's/^  \([a-z]*\) .*/\1/p'
}

@test "every command has help that fits 80 columns, and the manual has its options" {
	local command option section
	(($(commands | wc -l) >= 19))
	for command in $(commands); do
		expect 0 cudaenv "$command" --help
		contains "$out" "Usage: cudaenv $command"
		same "$(awk 'length > 80' <<<"$out")" ""
		section=$(sed 's/\\-/-/g' "$TEST_SOURCE/man/cudaenv.1" | awk -v name="$command" '/^\.S[SH]/ { on = $2 == name } on')
		contains "$section" ".SS $command"
		while read -r option; do contains "$section" "$option"; done < <(grep -oE '^  --[a-z-]+' <<<"$out")
	done
}

@test "the manual is well formed" {
	need groff
	local page
	"$TEST_SOURCE/build-aux/doctor-man" "$TEST_SOURCE/docs/doctor.md" >doctor.7
	for page in "$TEST_SOURCE"/man/*.[1-9] doctor.7; do same "$(groff -man -ww -z "$page" 2>&1)" ""; done
}

@test "wrong usage gives status 2 and a suggestion" {
	expect 2 cudaenv isntall
	contains "$err" "did you mean 'install'?"
	expect 2 cudaenv install --profil minimal
	contains "$err" "did you mean '--profile'?"
	expect 2 cudaenv install 12.4 --profile tiny
	contains "$err" "minimal|default|full"
	expect 2 cudaenv env --format
	expect 2 cudaenv which
	expect 2 cudaenv current extra
	expect 2 cudaenv
	expect 0 cudaenv --version
}

@test "a result that cannot be written is a failure" {
	expect 1 sh -c 'cudaenv current >/dev/full'
}

@test "colour appears only on a terminal, and not with NO_COLOR" {
	TERM=xterm on_terminal '' cudaenv prefix 9
	contains "$out" $'\e[1;31m'
	TERM=xterm NO_COLOR=1 on_terminal '' cudaenv prefix 9
	contains "$out" 'error:'
	lacks "$out" $'\e'
	lacks "$(TERM=xterm cudaenv prefix 9 2>&1)" $'\e'
}

@test "a narrow terminal gets whole words and whole commands, and a pipe whole lines" {
	narrow() { on_terminal '' sh -c "stty cols 40; $1" && echo "$out"; }
	same "$(narrow 'CUDAENV_VERSION=9 cudaenv prefix')" "cudaenv: error: CUDA 9 is not installed
  (set by CUDAENV_VERSION)
cudaenv: hint: run 'cudaenv install 9'"
	same "$(narrow 'cudaenv "a b c d e f"' | head -n 2)" "cudaenv: error: unknown command
  'a b c d e f'"
	if has_real_driver; then return; fi
	same "$(narrow 'cudaenv doctor' | grep -A 1 '^note')" "note [no-driver] there is no NVIDIA
  driver (libcuda.so.1 was not found)"
	contains "$(narrow 'cudaenv doctor | cat')" "there is no NVIDIA driver (libcuda.so.1 was not found)"
}
