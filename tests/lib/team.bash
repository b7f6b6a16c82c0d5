# For the tests of shared roots, modules and CI. Loaded after common.bash.
# shellcheck disable=SC2034,SC2154

# An administrator's cudaenv, with a root of its own and a strict umask.
admin() (
	umask 077
	HOME=$SCRATCH/admin CUDAENV_ROOT=$SCRATCH/site/cuda CUDAENV_SHARED_ROOTS='' exec cudaenv "$@"
)

# From here on, the administrator's root can only be read, and the user lists it.
share_root() {
	SHARED=$SCRATCH/site/cuda
	chmod -R a-w "$SHARED"
	SHARED_BEFORE=$(snapshot "$SHARED" | sha256sum)
	mkdir -p "$HOME/.config/cudaenv"
	echo "shared_roots = $SHARED" >"$HOME/.config/cudaenv/config"
}

shared_is_untouched() {
	same "$(snapshot "$SHARED" | sha256sum)" "$SHARED_BEFORE"
}

teardown() {
	stop_servers
	[[ ! -d $SCRATCH/site ]] || chmod -R u+w "$SCRATCH/site"
}

# on_host NAME COMMAND...: runs it under another host name.
on_host() {
	# shellcheck disable=SC2016
	unshare --user --map-current-user --keep-caps --uts \
		sh -c 'hostname "$0" && exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' "$@"
}

need_hosts() {
	on_host trial true 2>/dev/null || skip "this user may not make a UTS namespace"
}

# These two define `module`.
use_lmod() {
	local lmod=/usr/share/lmod/lmod/libexec/lmod
	[[ -x $lmod ]] || unavailable "Lmod is not installed"
	MODULE_COMMAND=("$lmod" bash)
	export LMOD_IGNORE_CACHE=1
}

# Debian cannot have both installed, so this one is only unpacked, where the tests' user may cache.
use_environment_modules() {
	local dir=$TEST_CACHE/conda/environment-modules-$UID script
	need tclsh
	if [[ ! -d $dir ]]; then
		(cd "$(mktemp -d "$dir.XXXX")" && apt-get -qq download environment-modules && dpkg -x ./*.deb . &&
			mv -T "$PWD" "$dir") || :
	fi
	for script in "$dir"/usr/lib/*/modulecmd.tcl /usr/share/Modules/libexec/modulecmd.tcl; do
		MODULE_COMMAND=(tclsh "$script" bash)
		if [[ -f $script ]]; then return; fi
	done
	unavailable "Environment Modules is not installed, and apt cannot fetch it"
}

module() {
	local code status=0
	code=$("${MODULE_COMMAND[@]}" "$@") || status=$?
	eval "$code" && return "$status"
}

# The environment, without the bookkeeping of the shell, of a module system or of cudaenv.
visible_environment() {
	env | grep -vE '^(_[A-Za-z0-9_]*|LOADEDMODULES|MODULE[A-Z_]*|LMOD_[A-Z_]*|BATS_[A-Z_]*|CUDAENV_STATE)=' | sort
}

# Loading the module gives what 'cudaenv env' gives, and unloading takes it back.
module_matches_env() {
	local before wanted
	before=$(visible_environment)
	wanted=$(eval "$(cudaenv env "$1")" && visible_environment)
	module load "cuda/${1//+/-}"
	diff <(echo "$wanted") <(visible_environment)
	module unload cuda
	diff <(echo "$before") <(visible_environment)
}

# Does what GitHub's runner does between two steps.
next_github_step() {
	local line name end value
	while IFS= read -r line; do
		if [[ ${line%%=*} == *'<<'* ]]; then
			name=${line%%<<*} end=${line#*<<} value=
			while IFS= read -r line && [[ $line != "$end" ]]; do value+=$line$'\n'; done
			export "$name=${value%$'\n'}"
		else
			export "${line?}"
		fi
	done <"$GITHUB_ENV"
	while IFS= read -r line; do PATH=$line:$PATH; done <"$GITHUB_PATH"
	: >"$GITHUB_ENV"
	: >"$GITHUB_PATH"
}

start_github_job() {
	export GITHUB_ENV=$SCRATCH/github.env GITHUB_PATH=$SCRATCH/github.path
	touch "$GITHUB_ENV" "$GITHUB_PATH"
}

# A program that prints the version of the headers that it was compiled with.
write_program() {
	cat >"$1" <<-'END'
		#include <cstdio>
		#include <cuda_runtime.h>
		__global__ void nothing() {}
		int main()
		{
			cudaGetLastError();
			std::printf("built with %d\n", CUDART_VERSION);
		}
	END
}
