#!/usr/bin/env bats
# 'modulefiles', with the real Lmod and the real Environment Modules.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load ../lib/common
load ../lib/team

publish() {
	expect 0 cudaenv modulefiles "$SCRATCH/modules"
	export MODULEPATH=$SCRATCH/modules
}

gives_the_environment() {
	given 12.4.1 --with cudnn@8.9
	publish
	module_matches_env 12.4.1
	export CUDA_HOME=/elsewhere LD_LIBRARY_PATH=/mine
	module_matches_env 12.4.1+cudnn8.9.7
}

gives_the_compiler() {
	need g++-11
	export CUDAENV_GCC=11 NVCC_PREPEND_FLAGS="-O2 -g"
	given 12.4.1 12.10.0
	publish
	grep -q CUDAENV_HOST_PATH "$MODULEPATH/cuda/12.4.1"
	grep -q -- -ccbin=/usr/bin/g++-11 "$MODULEPATH/cuda/12.4.1"
	module_matches_env 12.4.1
	module_matches_env 12.10.0
	rm -r "$ROOT/hosts"
	publish
	grep -q -- -ccbin=/usr/bin/g++-11 "$MODULEPATH/cuda/12.4.1"
	module_matches_env 12.4.1
}

replaces() {
	given 12.4.1 12.10.0
	publish
	export CUDA_HOME=/elsewhere
	local before wanted
	before=$(visible_environment)
	wanted=$(module load cuda/12.10.0 && visible_environment)
	module load cuda/12.4.1
	module load cuda/12.10.0
	same "$LOADEDMODULES" cuda/12.10.0
	expect 0 module -t avail
	same "$(grep -c '^cuda/1' <<<"$err")" 2
	diff <(echo "$wanted") <(visible_environment)
	module unload cuda
	diff <(echo "$before") <(visible_environment)
}

has_a_default() {
	given 12.4.1 12.10.0 --with cudnn@8.9
	publish
	same "$(module load cuda && echo "$CUDAENV_ACTIVE")" 12.10.0
	expect 0 cudaenv global 12.4.1
	publish
	same "$(module load cuda && echo "$CUDAENV_ACTIVE")" 12.4.1
}

keeps_odd_paths() {
	export CUDAENV_ROOT="$SCRATCH/it's [a] \$root\`;é"
	given 12.4.1
	publish
	module_matches_env 12.4.1
}

refuses_a_lost_toolkit() {
	given 12.4.1
	publish
	expect 0 cudaenv uninstall 12.4.1
	expect 1 module load cuda/12.4.1
	contains "$err" "CUDA 12.4.1 is not on this host"
	same "${CUDA_HOME-unset}" unset
}

agrees_with_the_hook() {
	given 12.4.1 12.10.0
	expect 0 cudaenv global 12.10.0
	publish
	export MODULE_WORDS="${MODULE_COMMAND[*]}"
	expect 0 bash --norc -i <<-'END'
		module() { eval "$($MODULE_WORDS "$@")"; }
		eval "$(cudaenv init bash)"
		module load cuda/12.4.1
		echo "$CUDA_HOME $(command -v nvcc)"
		module unload cuda
		echo "$CUDA_HOME $(command -v nvcc)"
		cudaenv shell system
		echo "${CUDA_HOME-unset} ${LD_LIBRARY_PATH-unset} $(echo "$PATH" | grep -c /versions/)"
	END
	local versions=$ROOT/versions
	same "$out" "$versions/12.4.1 $versions/12.4.1/bin/nvcc
$versions/12.10.0 $versions/12.10.0/bin/nvcc
unset unset 0"
}

@test "Lmod: loading gives the environment of 'env', and unloading restores" {
	use_lmod
	gives_the_environment
}

@test "Lmod: a module names the host compiler as 'env' does" {
	use_lmod
	gives_the_compiler
}

@test "Lmod: loading another replaces the first" {
	use_lmod
	replaces
}

@test "Lmod: the default is the global toolkit, else the newest plain one" {
	use_lmod
	has_a_default
}

@test "Lmod: a root may have blanks, quotes and brackets in its name" {
	use_lmod
	keeps_odd_paths
}

@test "Lmod: a module whose toolkit has gone does not load" {
	use_lmod
	refuses_a_lost_toolkit
}

@test "Lmod: a module and the shell hook work together" {
	use_lmod
	agrees_with_the_hook
}

@test "Environment Modules: loading gives the environment of 'env', and unloading restores" {
	use_environment_modules
	gives_the_environment
}

@test "Environment Modules: a module names the host compiler as 'env' does" {
	use_environment_modules
	gives_the_compiler
}

@test "Environment Modules: loading another replaces the first" {
	use_environment_modules
	replaces
}

@test "Environment Modules: the default is the global toolkit, else the newest plain one" {
	use_environment_modules
	has_a_default
}

@test "Environment Modules: a root may have blanks, quotes and brackets in its name" {
	use_environment_modules
	keeps_odd_paths
}

@test "Environment Modules: a module whose toolkit has gone does not load" {
	use_environment_modules
	refuses_a_lost_toolkit
}

@test "Environment Modules: a module and the shell hook work together" {
	use_environment_modules
	agrees_with_the_hook
}

@test "writing again removes its own stale modules, and no others" {
	given 12.4.1 12.10.0
	publish
	same "$(sort <<<"$out")" $'cuda/12.10.0\ncuda/12.4.1'
	echo '#%Module' | tee "$MODULEPATH/cuda/10.2" >"$MODULEPATH/cuda/.version"
	expect 0 cudaenv uninstall 12.10.0
	publish
	contains "$err" "removed cuda/12.10.0"
	same "$(cd "$MODULEPATH/cuda" && echo *)" "10.2 12.4.1 12.4.1.lua"
	same "$(<"$MODULEPATH/cuda/.version")" '#%Module'
}

@test "a site's own module of the same name is refused, and nothing is written" {
	given 12.4.1 12.10.0
	local name
	for name in 12.10.0 12.10.0.lua; do
		mkdir -p "$name/cuda"
		echo theirs >"$name/cuda/$name"
		expect 1 cudaenv modulefiles "$name"
		contains "$err" "cuda/$name' is a module that cudaenv did not write"
		same "$(cat "$name"/cuda/*)" theirs
	done
}

@test "no toolkit, no directory and a path that modules cannot hold are errors" {
	expect 1 cudaenv modulefiles modules
	contains "$err" "cudaenv install"
	expect 2 cudaenv modulefiles
	expect 2 cudaenv modulefiles ""
	given 12.4.1
	touch file
	expect 1 cudaenv modulefiles file
	contains "$err" "$PWD/file"
	export CUDAENV_ROOT="$SCRATCH/a}b"
	given 12.4.1
	expect 1 cudaenv modulefiles modules
	contains "$err" "a module cannot hold"
	absent modules
}
