#!/usr/bin/env bats
# The README's two commands, on machines that have only g++ and make.
# shellcheck disable=SC2016,SC2154
load ../lib/common
load ../lib/roots

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	need_root
	use_real_mirror
	[[ -e $TEST_CHECKOUT/.git ]] || skip "the source is no git checkout"
}

teardown() {
	remove_systems
}

# check_out KIND: the tracked files, in /opt/cudaenv.
check_out() {
	new_system "$1"
	mkdir "$SYSTEM/opt/cudaenv"
	(cd "$TEST_CHECKOUT" && git -c safe.directory='*' ls-files | tar -cf - -T -) | tar -xf - -C "$SYSTEM/opt/cudaenv"
}

tests_passed() {
	contains "$out" " passed, 0 failed, "
	contains "$out" $'\nok 1 it builds through the hook, exec, the shim and the environment file\n'
	tail -n 1 <<<"$out" | sed 's/^/# /' >&3
}

without_root() {
	check_out "$1"
	expect 0 as_user 'cp -R /opt/cudaenv .; cd cudaenv; ./bootstrap'
	contains "$err" "the kernel compiled"
	expect 0 as_user 'cd cudaenv; ./bootstrap --test'
	tests_passed
	expect 0 as_user 'rm -rf cudaenv; cudaenv install 12.8 --profile minimal
		echo "__global__ void f() {}" >f.cu; .local/share/cudaenv/shims/nvcc -c f.cu'
}

@test "on Debian 12, with no sudo" {
	without_root plain-bookworm
}

@test "on Debian unstable, with no sudo" {
	without_root plain-sid
}

@test "on Debian unstable, as root with the checkout in /root" {
	check_out plain-sid
	expect 0 inside 'mv /opt/cudaenv /root; chmod 700 /root; cd /root/cudaenv; ./bootstrap --test'
	tests_passed
}
