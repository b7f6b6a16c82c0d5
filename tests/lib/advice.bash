# For the tests of doctor, recommend and compare; loaded after common.bash.
# shellcheck disable=SC2034

# A machine with nothing wrong: an H100 whose driver supports CUDA 12.4.
enter_healthy() {
	enter_scratch "$BATS_TEST_TMPDIR"
	fake_driver 12040 90:H100
}

# activate VERSION [OPTION...]: installs it, makes it the global toolkit and applies it to this shell.
activate() {
	given "$@"
	expect 0 cudaenv global "$1" --no-check
	eval "$(cudaenv env 2>/dev/null)"
	TOOLKIT=$(cudaenv prefix)
}

# finds 'SEVERITY:CODE ...' [FILE]: exactly these, in this order. Leaves the first in $message, $fix and $remedy.
finds() {
	local status=0
	[[ $1 != *error:* ]] || status=1
	expect $status cudaenv doctor --json "${@:2}"
	[[ $(json "*(f['severity'] + ':' + f['code'] for f in j['findings'])") == "$1" ]] ||
		fail "expected the findings: $1" "got: $(json "j['findings']")"
	if [[ -n $1 ]]; then
		message=$(json "j['findings'][0]['message']") fix=$(json "j['findings'][0]['fix']")
		remedy=$(json "' && '.join(map(__import__('shlex').join, j['findings'][0]['remedy']))")
	fi
}

# quiet [FILE]
quiet() {
	finds "" "$@"
}

# Runs the last remedy or, where there is none, pastes the fix; after which nothing is left to find.
cured() {
	local before=${CUDAENV_ACTIVE:+$(cudaenv prefix 2>/dev/null || :)}
	eval "${remedy:-$fix}" >"$SCRATCH/fix.log" 2>&1 || fail "the cure failed: ${remedy:-$fix}" "$(<"$SCRATCH/fix.log")"
	# As the hook would.
	if [[ $remedy == *'cudaenv '@(add|local|global)* || (-n $before && $before != "$(cudaenv prefix)") ]]; then eval "$(cudaenv env 2>/dev/null)"; fi
	quiet "$@"
}

# put FILE LINE...
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

# program FILE LINE...: a shell script.
program() {
	put "$1" '#!/bin/sh' "${@:2}"
	chmod +x "$1"
}

# pretend_gcc MAJOR: the default compiler says that it is of that version.
pretend_gcc() {
	local tool
	for tool in gcc g++ cc c++; do program "$SCRATCH/pretend/$tool" "exec /usr/bin/$tool -U__GNUC__ -D__GNUC__=$1 \"\$@\""; done
	export PATH=$SCRATCH/pretend:$PATH
}

# system_toolkit DIR MAJOR MINOR [NEWEST-GCC]: one that cudaenv did not install.
system_toolkit() {
	program "$1/bin/nvcc" 'exit 1'
	program "$1/bin/ptxas" 'exit 1'
	put "$1/bin/nvcc.profile"
	put "$1/nvvm/libdevice/libdevice.10.bc"
	put "$1/lib64/libcudart.so.$2" "the runtime of $2.$3"
	put "$1/include/cuda_runtime_api.h" "#define CUDART_VERSION $(($2 * 1000 + $3 * 10))"
	put "$1/include/crt/host_config.h" "#if __GNUC__ > ${4:-99}" '#error -- unsupported GNU version'
}

# venv [DIR]: an empty, activated environment, whose site-packages is $SITE.
venv() {
	export VIRTUAL_ENV=${1:-$SCRATCH/venv}
	SITE=$VIRTUAL_ENV/lib/python3.11/site-packages
	mkdir -p "$SITE"
	put "$VIRTUAL_ENV/pyvenv.cfg" 'include-system-site-packages = false'
}

# torch VERSION CUDA: CUDA is a Python value, such as "'11.8'" or None.
torch() {
	put "$SITE/torch/version.py" 'from typing import Optional' \
		"__all__ = ['__version__', 'debug', 'cuda', 'git_version', 'hip']" \
		"__version__ = '$1'" "cuda: Optional[str] = $2" "hip: Optional[str] = ${3:-None}"
}

# tensorflow VERSION [CUDA]
tensorflow() {
	local pairs="('is_cuda_build', False)"
	[[ -z ${2-} ]] || pairs="('cuda_version', '$2'), ('cudnn_version', '8'), ('is_cuda_build', True)"
	wheel "tensorflow-$1"
	put "$SITE/tensorflow/python/platform/build_info.py" \
		"build_info = collections.OrderedDict([$pairs, ('is_rocm_build', False)])"
}

wheel() {
	local name
	for name; do mkdir -p "$SITE/$name.dist-info"; done
}

# recommends VERSION [OPTION...]
recommends() {
	expect 0 cudaenv recommend --json "${@:2}"
	same "$(json "j['version']")" "$1"
}

# collides 'A | B' [OPTION...]: leaves the way out in $fix.
collides() {
	expect 1 cudaenv recommend --json "${@:2}"
	same "$(json "j['version'], ' | '.join(j['collision']['between'])")" "None $1"
	fix=$(json "j['collision']['fix']")
}
