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
	for page in "$TEST_SOURCE"/man/*.[1-9]; do same "$(groff -man -ww -z "$page" 2>&1)" ""; done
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
	on_terminal() { python3 -c "import pty; pty.spawn(['cudaenv', 'prefix', '9'])"; }
	contains "$(TERM=xterm on_terminal)" $'\e[1;31m'
	lacks "$(TERM=xterm NO_COLOR=1 on_terminal)" $'\e'
	lacks "$(TERM=xterm cudaenv prefix 9 2>&1)" $'\e'
}
