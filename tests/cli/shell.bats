#!/usr/bin/env bats
# No other toolkit builds in silence, and the shell neither hangs nor breaks.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/team

hooked() {
	bash -c 'eval "$(cudaenv init bash)"; '"$1"
}

# A toolkit of the site's at $SITE.
site_toolkit() {
	SITE=$SCRATCH/apps/cuda/11.8
	CUDAENV_ROOT=$SCRATCH/donor given 11.8
	mkdir -p "${SITE%/*}"
	cp -R "$SCRATCH/donor/versions/11.8.0" "$SITE"
}

@test "while the choice cannot be met, no way to nvcc reaches the system's" {
	site_toolkit
	mkdir usr
	ln -s "$SITE/bin/nvcc" usr/nvcc
	export PATH=$PATH:$SITE/bin:$PWD/usr CUDA_HOME=$SITE
	project p 12.4
	refused() {
		local way
		for way in nvcc '"$CUDA_HOME/bin/nvcc"' '"$CUDACXX"'; do
			expect 0 hooked "cd p; ! $way --version"
			contains "$err" "$1"
		done
	}
	refused "CUDA 12.4 is not installed"
	absent "$ROOT"
	same "$(hooked 'cd p; cd ..; echo "$PATH $CUDA_HOME ${CUDAENV_UNMET-}"')" "$PATH $SITE "
	given 12.4
	CUDAENV_JOBS=all refused "not a positive number"

	chmod a-x "$ROOT/versions/12.4.1/bin/nvcc" "$ROOT/shims/nvcc" # as on a noexec mount
	expect 127 hooked 'cd p; env nvcc --version'
	contains "$err" "cannot be executed"
	expect 127 cudaenv exec 12.4 nvcc --version
	expect 0 sh "$ROOT/env/12.4.1.sh"
	contains "$err" "cannot be executed"
}

@test "a site's module is set aside aloud, and stays gone once it is unloaded" {
	use_lmod
	site_toolkit
	given 12.4
	project p 12.4
	mkdir -p modules/cuda
	printf '%s\n' "prepend_path('PATH', '$SITE/bin')" "prepend_path('LD_LIBRARY_PATH', '$SITE/lib64')" \
		"setenv('CUDA_HOME', '$SITE')" >modules/cuda/11.8.lua
	local steps
	for steps in $'cd p\nmodule load cuda' $'module load cuda\ncd p'; do
		bash --norc -i >said 2>&1 <<-EOF
			module() { eval "\$(${MODULE_COMMAND[*]} "\$@")"; }
			export MODULEPATH=$PWD/modules
			eval "\$(cudaenv init bash)"
			$steps
			module unload cuda
			cd ..
			echo "\$PATH \$LD_LIBRARY_PATH \$CUDA_HOME" >after
		EOF
		contains "$(<said)" "the module cuda/11.8 is set aside"
		same "$(<after)" "$PATH  "
	done
}

@test "the environment file takes another toolkit off the compiler's paths, as the hook does" {
	site_toolkit
	given 12.4
	export PATH=$PATH:$SITE/bin CPATH=/mine:$SITE/include LIBRARY_PATH=$SITE/lib64/stubs:/mine:$SITE/lib64
	local show='echo "$PATH $CPATH $LIBRARY_PATH ${C_INCLUDE_PATH-unset}"'
	expect 0 sh -euc '. "$0"; '"$show" "$ROOT/env/12.4.1.sh"
	lacks "$out" "$SITE"
	same "$out" "$(cudaenv exec 12.4 sh -c "$show")"
}

@test "search paths of 70 kB leave room to start programs, and come back exactly" {
	given 12.4
	project p 12.4
	local long
	long=$(printf '/opt/spack/linux-rocky9-zen4/gcc-12.3.0/package-%03d-abcdefghijklmnopqrstuvwxyz234567/bin:' {1..280})
	export PATH=$long$PATH LD_LIBRARY_PATH=$long/lib PKG_CONFIG_PATH=$long/lib
	expect 0 cudaenv exec 12.4 printenv CUDAENV_STATE
	((${#out} < 2000))
	expect 0 hooked 'cd p; /bin/true; cd ..; printenv PATH'
	same "$out" "$PATH"
}

# Starts a check whose compiler waits for the file `go`, and suspends it.
suspend_check() {
	edit_release 12.4.1 'replace("cuda_nvcc", {"bin/nvcc": components(release)["cuda_nvcc"]["bin/nvcc"].replace(
    "echo \"$release $*\"", ": >'"$PWD"'/compiling; until [ -e '"$PWD"'/go ]; do sleep 0.05; done; echo \"$release $*\"")})'
	given 12.4
	cudaenv check 12.4 >checked 2>&1 3>&- &
	CHECK=$!
	await test -e compiling
	kill -STOP "$CHECK"
}

@test "a suspended check holds up neither the hook nor exec" {
	suspend_check
	project p 12.4
	expect 0 timeout 60 cudaenv exec 12.4 printenv CUDAENV_ACTIVE
	same "$out" 12.4.1
	contains "$err" "is suspended"
	same "$(timeout 60 bash -c 'eval "$(cudaenv init bash)"; cd p; echo "$CUDAENV_ACTIVE"')" 12.4.1
	touch go
	kill -CONT "$CHECK"
	wait "$CHECK"
}

@test "a check that never ends is waited for only so long" {
	suspend_check
	kill -CONT "$CHECK"
	expect 0 timeout 120 cudaenv exec 12.4 true
	contains "$err" "did not end in 10 seconds"
	touch go
	wait "$CHECK"
}

@test "time spent suspended is no time-out" {
	given 12.4
	cudaenv compare --no-check --timeout 3 12.4 -- sh -c ': >started; until [ -e go ]; do sleep 0.05; done' >table 2>&1 3>&- &
	await test -e started
	kill -STOP $!
	sleep 4
	kill -CONT $!
	sleep 0.3
	touch go
	wait $!
}

@test "a broken pipe in a transfer does not end cudaenv" {
	serve "$TEST_FAKE_MIRROR"
	FAULT=sigpipe LD_PRELOAD=$HELPERS/faults.so given 12.4
}

@test "a manifest of nothing but empty objects is refused within a memory limit" {
	own_mirror
	python3 -c "print('{\"a\": [' + '{},' * 2700000 + '{}]}')" >"$CUDAENV_MIRROR/cuda/redist/redistrib_12.4.1.json"
	is_sanitized || ulimit -v 262144
	expect 1 cudaenv install 12.4.1
	contains "$err" "more than 250000 values"
}

@test "verify reports no damage beside a writer" {
	given 12.4
	(for _ in {1..12}; do
		cudaenv install --no-check --profile minimal 12.4.1 --with gdb
		cudaenv uninstall 12.4.1
		cudaenv gc
		cudaenv install --no-check --profile minimal 12.4.1
	done) >/dev/null 2>&1 3>&- &
	while kill -0 $! 2>/dev/null; do
		expect 0 cudaenv verify
		lacks "$out" extra
	done
}

@test "containers with one host name and one process number do not collide" {
	local own=(unshare --user --map-current-user --pid --fork) round release failed=0 jobs
	"${own[@]}" true 2>/dev/null || skip "this user may not make a PID namespace"
	given 12.1 12.4 12.10 13.0
	for round in {1..8}; do
		rm -rf "$ROOT/shims"
		jobs=()
		for release in 12.1.1 12.4.1 12.10.0 13.0.2; do
			"${own[@]}" cudaenv install --no-check $release >>"said-$round" 2>&1 3>&- &
			jobs+=($!)
		done
		for release in "${jobs[@]}"; do wait "$release" || failed=$((failed + 1)); done
	done
	same "$failed $(cat said-* | grep -c warning)" "0 0"
}
