# Loaded by every .bats file. tests/run has already emptied the environment.
# shellcheck disable=SC2034,SC2154

LIB=$TEST_SOURCE/tests/lib
HELPERS=$TEST_SOURCE/tests/bin

# A home and a root of their own in DIR, and no toolkit of this machine's in sight.
enter_scratch() {
	SCRATCH=$(cd "$1" && pwd -P)
	export HOME=$SCRATCH/home PATH=$TEST_PREFIX/bin:$TEST_PATH
	export CUDAENV_MIRROR=$TEST_FAKE_MIRROR CUDAENV_SYSTEM_ROOT=$SCRATCH/system
	export FAKE_LOG=$SCRATCH/nvcc.log
	ROOT=$HOME/.local/share/cudaenv
	mkdir -p "$HOME" "$SCRATCH/system" "$SCRATCH/work"
	if has_real_driver; then export CUDA_VISIBLE_DEVICES=; fi
	cd "$SCRATCH/work" || return
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
}

teardown() {
	stop_servers
	chmod -R u+rwX "$SCRATCH" # or Bats cannot clean up
}

has_real_driver() {
	[[ -e /dev/nvidiactl || -e /dev/dxg ]]
}

is_sanitized() {
	[[ $(ldd "$TEST_PREFIX/bin/cudaenv") == *asan* ]]
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# Skips a test that lacks something; where CUDAENV_TEST_STRICT is set, as in CI, that is a failure.
unavailable() {
	if [[ -n $TEST_STRICT ]]; then fail "cannot run: $1"; else skip "$1"; fi
}

# For a test that takes a minute, and that another comes close to.
only_if_thorough() {
	[[ -n $TEST_THOROUGH ]] || skip "it is slow; CUDAENV_TEST_THOROUGH=1 runs it"
}

need() {
	local program
	for program; do command -v "$program" >/dev/null || unavailable "$program is not installed"; done
}

# expect STATUS COMMAND...: runs it, and leaves what it printed in $out and $err.
expect() {
	local wanted=$1 got=0
	shift
	"$@" >"$SCRATCH/stdout" 2>"$SCRATCH/stderr" 3>&- || got=$?
	out=$(<"$SCRATCH/stdout") err=$(<"$SCRATCH/stderr")
	[[ $got == "$wanted" ]] || fail "status $got, not $wanted: $*" "stdout: $out" "stderr: $err"
}

# on_terminal ANSWER COMMAND...: runs it on a terminal of 80 columns, and leaves all that it showed in $out.
on_terminal() {
	out=$(python3 "$LIB/at_terminal.py" "$@")
}

same() {
	[[ $1 == "$2" ]] || fail "expected: $2" "got:      $1"
}

contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

lacks() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

absent() {
	[[ ! -e $1 && ! -L $1 ]] || fail "expected no $1"
}

# json EXPRESSION: evaluates Python with `j` as the JSON in $out.
json() {
	python3 -c "import json, sys; j = json.load(sys.stdin); print($1)" <<<"$out"
}

# Every name, mode, link target and content below a directory.
snapshot() {
	[[ -e $1 ]] || return 0
	(cd "$1" && find . -printf '%p %m %l\n' | sort && find . -type f -exec sha256sum {} + | sort)
}

installed() {
	cudaenv versions --json 2>/dev/null | python3 -c "import json, sys; print(*(t['name'] for t in json.load(sys.stdin)))"
}

# Installs fake toolkits, unchecked.
given() {
	expect 0 cudaenv install --no-check --profile minimal "$@"
}

# project DIR LINE...
project() {
	mkdir -p "$1"
	printf '%s\n' "${@:2}" >"$1/.cudaenv"
}

# A copy of the fake mirror that the test may change.
own_mirror() {
	[[ -d $SCRATCH/mirror ]] || cp -R "$TEST_FAKE_MIRROR" "$SCRATCH/mirror"
	export CUDAENV_MIRROR=$SCRATCH/mirror
}

# edit_release VERSION PYTHON: see fake_mirror.py.
edit_release() {
	own_mirror
	python3 "$LIB/fake_mirror.py" edit "$SCRATCH/mirror" "$@"
}

# fake_driver CUDA GPUS [RELEASE]: as in 'fake_driver 12040 90:H100'.
fake_driver() {
	rm -rf "$SCRATCH/driver"
	mkdir "$SCRATCH/driver"
	cp "$HELPERS/libcuda.so" "$SCRATCH/driver/libcuda.so.${3:-550.54.15}"
	ln -s "libcuda.so.${3:-550.54.15}" "$SCRATCH/driver/libcuda.so.1"
	export LD_LIBRARY_PATH=$SCRATCH/driver FAKE_CUDA=$1 FAKE_GPUS=$2
	unset CUDA_VISIBLE_DEVICES
}

# serve DIR [OPTION...]: sets $URL, and $SERVER to the directory of its log and faults.
serve() {
	SERVER=$(mktemp -d "$SCRATCH/server.XXXX")
	python3 "$LIB/server.py" "$1" "$SERVER" "${@:2}" >/dev/null 2>&1 3>&- &
	echo $! >"$SERVER/pid"
	await test -e "$SERVER/port"
	URL=http://127.0.0.1:$(<"$SERVER/port")
	export CUDAENV_MIRROR=$URL no_proxy=127.0.0.1,localhost${no_proxy:+,$no_proxy}
}

stop_servers() {
	local file
	for file in "$SCRATCH"/server.*/pid; do
		[[ -e $file ]] || continue
		kill "$(<"$file")" 2>/dev/null || :
		wait "$(<"$file")" 2>/dev/null || :
		rm "$file"
	done
}

# The address of a loopback port on which nothing listens.
closed_port() {
	python3 -c "import socket; s = socket.socket(); s.bind(('127.0.0.1', 0)); print('http://127.0.0.1:%d' % s.getsockname()[1])"
}

# Waits until a command succeeds.
await() {
	local tries
	for ((tries = 0; tries < 3000; tries++)); do
		if "$@"; then return; fi
		sleep 0.02
	done
	fail "gave up waiting for: $*"
}

# Makes the conda client available, with a package cache that outlives the run.
use_conda() {
	[[ -x $TEST_CONDA ]] || unavailable "no conda client that this user can run"
	export CUDAENV_CONDA=$TEST_CONDA CONDA_PKGS_DIRS=$TEST_CACHE/conda/pkgs-$UID
}

# The same with a stand-in, which offers fake toolkits: see fake_conda.py.
use_fake_conda() {
	export CUDAENV_CONDA=$LIB/fake_conda.py FAKE_CONDA_LOG=$SCRATCH/conda.log
}

# Bats 1.8 cannot skip in setup_file, so that asks this, and leaves the skipping to setup.
has_real_mirror() {
	[[ -e $TEST_CACHE/${1:-mirror}/cuda/redist/index.html ]]
}

need_real_mirror() {
	has_real_mirror "${1-}" || unavailable "there is no mirror with real toolkits"
}

# use_real_mirror [mirror-libs]: serves the stand-in that has real compilers.
use_real_mirror() {
	need_real_mirror "${1-}"
	serve "$TEST_CACHE/${1:-mirror}"
}

# A PATH with all of /usr/bin but the programs that match these patterns.
hide_programs() {
	local dir=$SCRATCH/visible pattern
	mkdir -p "$dir"
	cp -sn /usr/bin/* "${TEST_PATH##*:}"/* "$dir/" 2>/dev/null || :
	for pattern; do find "$dir" -name "$pattern" -delete; done
	export PATH=$TEST_PREFIX/bin:$dir
}
