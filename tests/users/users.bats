#!/usr/bin/env bats
# Several users in one directory. These need root, to be each of them.

load ../lib/common

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	[[ $UID == 0 ]] || skip "only root can be several users"
	chmod a+rx "$BATS_RUN_TMPDIR"
	chown -R nobody "$SCRATCH"
	unset FAKE_LOG
}

owner() {
	setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
}

@test "what root does in another's root leaves it theirs" {
	expect 0 owner cudaenv install 12.4 --profile minimal --no-check
	expect 0 cudaenv exec 12.4 true
	given 12.1
	expect 0 owner cudaenv global 12.4
	expect 0 owner cudaenv uninstall 12.4.1 12.1.1
	lacks "$err" warning
	expect 0 owner cudaenv gc
	same "$(find "$ROOT"/{hosts,store,versions} -mindepth 1)" ""
}

@test "what root left there under the first release does not lock the owner out" {
	local part
	for part in hosts "hosts/$(uname -n)" "hosts/$(uname -n)/12.4.1/lock"; do
		rm -rf "${ROOT:?}"
		expect 0 owner cudaenv install 12.4 --profile minimal
		chown -R root "$ROOT/$part"
		expect 0 owner cudaenv global 12.4
		contains "$err" "the superuser left files"
		chown -R root "$ROOT/hosts"
		expect 0 owner cudaenv uninstall 12.4.1
		absent "$ROOT/versions/12.4.1"
	done
}

@test "a stranger's pin in a directory that is open to all is passed over aloud" {
	given 11.8 12.4
	cudaenv global 12.4
	mkdir -p open/mine
	project open 11.8 "arch = 5.0"
	chown 4711 open/.cudaenv
	cd open/mine
	local mode
	for mode in 1777 777; do
		chmod $mode ..
		expect 0 owner cudaenv current --short
		same "$out" 12.4.1
		contains "$err" "passing over '$SCRATCH/work/open/.cudaenv'"
		expect 1 owner cudaenv exec 12.4 printenv CUDAARCHS
	done
}

@test "a team's project, and one that is mounted into a container, keep working" {
	given 11.8
	project team 11.8
	project checkout 11.8
	project mounted 11.8
	mkdir checkout/.git
	chown 4711 mounted ./*/.cudaenv
	chmod 775 team
	chmod 777 checkout mounted
	local dir
	for dir in team checkout mounted; do
		cd "$SCRATCH/work/$dir"
		expect 0 owner cudaenv current --short
		same "$out $err" "11.8.0 "
	done
}
