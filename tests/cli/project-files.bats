#!/usr/bin/env bats
# A project's files are the user's: no command loses what they say, or leaves them half changed.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	given 12.4
	project . 12.4 'profile = minimal'
}

# Holds the root's lock, as a long download would, until let_go.
hold_root() {
	python3 -c 'import fcntl, os, sys, time
lock = open(sys.argv[1], "r+")
fcntl.lockf(lock, fcntl.LOCK_EX)
open(sys.argv[2], "w").close()
while os.path.exists(sys.argv[2]): time.sleep(0.02)' "$ROOT/lock" "$SCRATCH/held" 3>&- &
	await test -e "$SCRATCH/held"
}

# waiting NAME COMMAND...: starts it, and returns once it waits for the root.
waiting() {
	"${@:2}" >/dev/null 2>"$SCRATCH/$1.log" 3>&- &
	waiters+=($!)
	await grep -qs 'waiting for' "$SCRATCH/$1.log"
}

let_go() {
	local waiter
	rm "$SCRATCH/held"
	for waiter in "${waiters[@]}"; do wait "$waiter" || fail "$(cat "$SCRATCH"/*.log)"; done
}

@test "adds that meet all survive, with an edit by hand and a lock that agrees" {
	local part
	expect 0 cudaenv lock
	hold_root
	for part in npp cufft curand cublas cupti nvrtc; do waiting $part cudaenv add --no-check $part; done
	printf '%s\n' '# a note' 'arch = 8.6' >>.cudaenv
	let_go
	same "$(sed -n 's/^components = //p' .cudaenv | tr -d , | xargs -n1 | sort | xargs)" 'cublas cufft cupti curand npp nvrtc'
	contains "$(<.cudaenv)" $'# a note\narch = 8.6'
	expect 0 cudaenv install --locked --no-check
	contains "$out" 'installed already'
}

@test "a first run gives way to a pin that appears meanwhile" {
	rm .cudaenv
	mkdir .git
	put a.cu '#include <curand.h>'
	hold_root
	waiting run cudaenv run sh -c 'nvcc --version >used'
	project . '# from a colleague' 'version = 12.1'
	let_go
	same "$(<.cudaenv)" $'# from a colleague\nversion = 12.1'
	contains "$(<used)" V12.1
}

@test "the pin and its lock change through links, and keep their modes" {
	expect 0 cudaenv lock
	mkdir shared && mv .cudaenv .cudaenv.lock shared && ln -s shared/.cudaenv shared/.cudaenv.lock .
	chmod 660 shared/.cudaenv.lock && chmod 640 shared/.cudaenv
	expect 0 cudaenv add --no-check npp
	same "$(stat -c %F .cudaenv .cudaenv.lock | uniq) $(stat -c %a shared/.cudaenv shared/.cudaenv.lock | xargs)" 'symbolic link 640 660'
	contains "$(<shared/.cudaenv)" npp
	contains "$(<shared/.cudaenv.lock)" libnpp
}

@test "if either file cannot be written, neither changes" {
	local name before
	[[ $UID != 0 ]] || skip "root may write anywhere"
	expect 0 cudaenv lock
	mkdir fixed
	for name in .cudaenv .cudaenv.lock; do
		mv $name fixed && ln -s fixed/$name . && chmod a-w fixed
		before=$(snapshot .)
		expect 1 cudaenv add --no-check npp
		contains "$err" 'nothing has changed'
		same "$(snapshot .)" "$before"
		chmod u+w fixed && mv -f fixed/$name $name
	done
}

@test "a pin never grows past what cudaenv reads" {
	printf '#%*s\n' $((65536 - $(wc -c <.cudaenv) - 5)) '' >>.cudaenv
	cp .cudaenv before
	expect 1 cudaenv add --no-check npp
	contains "$err" 'would grow past the 64 KiB'
	cmp .cudaenv before
}

@test "lock names a damaged lock, and stays with its release" {
	given 12.4.0
	project . 12.4.0 && expect 0 cudaenv lock
	project . 12.4
	printf '%s\n' '<<<<<<< HEAD' '=======' '>>>>>>> theirs' >>.cudaenv.lock
	expect 1 cudaenv add --no-check npp
	expect 0 cudaenv lock
	contains "$err" 'replacing a damaged lock'
	contains "$out" 'CUDA 12.4.0'
	expect 0 cudaenv install --locked --no-check
}

@test "taking the last key away keeps the comments, in a file that still reads" {
	expect 0 cudaenv global --no-check 12.4
	project . '# No version on purpose.' 'components = npp'
	expect 0 cudaenv remove --no-check npp
	same "$(<.cudaenv) $(cudaenv current --short)" '# No version on purpose. 12.4.1'
	project . '12.4' '; why'
	expect 0 cudaenv local --unset
	same "$(<.cudaenv)" '; why'
	project . 12.4
	expect 0 cudaenv local --unset
	absent .cudaenv
}

@test "a .cuda-version that disagrees with the pin is named" {
	echo 12.4 >.cuda-version
	expect 0 cudaenv current
	same "$err" ''
	echo 12.1 >.cuda-version
	expect 0 cudaenv run true
	contains "$err" ".cuda-version says 12.1, but .cudaenv beside it decides; 'cudaenv add version=12.1' follows it"
	expect 0 cudaenv add --no-check version=12.1
	expect 0 cudaenv current
	same "$err" ''
}

@test "no pin is written above other checkouts, or from their files" {
	rm .cudaenv
	mkdir -p old/.git
	put stray.cu '' && put old/Dockerfile 'FROM nvidia/cuda:11.8.0-devel'
	expect 0 cudaenv run nvcc --version
	lacks "$out" V11.8
	contains "$err" "where it would also rule the checkout 'old'"
	expect 0 cudaenv install --no-check
	expect 2 cudaenv add npp
	absent .cudaenv
	mkdir .git
	expect 0 cudaenv run true
	lacks "$(<.cudaenv)" old/
}

@test "a file's name stays text in messages, in a pin and in a Dockerfile" {
	rm .cudaenv
	mkdir .git && mkfifo $'x\nforged.cu'
	put $'a\nforged = 1\n.cu' '#include <curand.h>'
	expect 0 cudaenv install --no-check
	contains "$err" 'x\nforged.cu'
	expect 0 cudaenv lock
	touch "cudaenv_$(cudaenv --version | cut -d' ' -f2)"$'_\nforged\n#.deb'
	{ cudaenv recommend && cudaenv dockerfile && cat .cudaenv; } >all 2>&1
	expect 1 grep '^forged' all
}

@test "a command probes the driver once to choose a release, and once to validate it" {
	need strace
	rm .cudaenv
	mkdir .git && put a.cu '#include <curand.h>'
	expect 0 env ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=execve,openat cudaenv run true
	same "$(grep -c 'execve("[^"]*cudaenv-probe' calls) $(grep -c 'openat(.*/work/a.cu"' calls)" '2 1'
}
