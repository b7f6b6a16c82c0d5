# shellcheck shell=bash disable=SC2154
# The hook of cudaenv for bash 4.2 and later. A prompt with nothing changed starts no process: it
# compares the directory, a few variables, and the files that the last choice depended on.

_cudaenv_look() {
	local file text left
	_cudaenv_now="${PATH-}|${CUDAENV_VERSION-}|${CUDAENV_STATE-}|${CUDAENV_ROOT-}|${VIRTUAL_ENV-}|${CONDA_PREFIX-}|${LOADEDMODULES-}"
	for file in ${_cudaenv_watch[@]+"${_cudaenv_watch[@]}"}; do
		[[ -e $file ]] || continue
		_cudaenv_now+="|$file"
		[[ -f $file && -r $file ]] || continue
		# One read for each NUL, of which UTF-16 is full; bounded, since the file may be huge.
		left=65536
		while IFS= read -r -d '' -n 65537 text && (((left -= 32 + ${#text}) > 0)); do
			_cudaenv_now+=$text
		done <"$file"
		_cudaenv_now+="=$text"
	done
}

_cudaenv_settle() {
	_cudaenv_look
	_cudaenv_seen=$_cudaenv_now
	_cudaenv_dir=$PWD
	_cudaenv_paths="${PATH-}|${LD_LIBRARY_PATH-}|${CUDAENV_VERSION-}|${CUDAENV_ROOT-}"
}

# In 'PATH=/usr/bin cudaenv current', the value is lent for one command, and to build on it would make
# it permanent. Such a value hides the global variable, so that setting that one changes nothing.
_cudaenv_lent() (
	for name in PATH LD_LIBRARY_PATH PKG_CONFIG_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH \
		CUDA_HOME CUDAHOSTCXX NVCC_CCBIN NVCC_PREPEND_FLAGS CC CXX CUDAENV_VERSION CUDAENV_ROOT; do
		if declare -g "$name=_cudaenv" 2>/dev/null && [[ ${!name-} != _cudaenv ]]; then return 0; fi
	done
	return 1
)

_cudaenv_moved() {
	if [[ "${PATH-}|${LD_LIBRARY_PATH-}|${CUDAENV_VERSION-}|${CUDAENV_ROOT-}" == "${_cudaenv_paths-}" ]] || ! _cudaenv_lent; then
		_cudaenv_sync announce
	fi
}

# $1 is "announce" to say which toolkit is taken, or "warn" or "after-COMMAND" for warnings only.
_cudaenv_sync() {
	if [[ $PWD == "$_cudaenv_dir" ]] && ! _cudaenv_appeared; then
		_cudaenv_look
		[[ $_cudaenv_now != "$_cudaenv_seen" ]] || return 0
	fi
	local voice=$1
	[[ $- == *i* && $BASH_SUBSHELL == 0 ]] || voice=silent
	eval "$("$_cudaenv_program" hook bash "$voice" "${_cudaenv_said-}")"
	_cudaenv_settle
}

# Bash has no hook for a change of directory, and 'cd project && nvcc' shows no prompt in between.
# A function of that name that the user has is kept under a new name, and called.
_cudaenv_wrap() {
	local inner="builtin $1" body
	if declare -F "$1" >/dev/null; then
		body=$(declare -f "$1")
		[[ $body != *_cudaenv_sync* && $body != *_cudaenv_moved* ]] || return 0
		_cudaenv_wrapped=$((${_cudaenv_wrapped:-0} + 1))
		inner=_cudaenv_user${_cudaenv_wrapped}_$1
		eval "_cudaenv_user${_cudaenv_wrapped}_$body"
	fi
	eval "function $1 { $inner \"\$@\" && _cudaenv_moved; }"
}

_cudaenv_prompt() {
	local status=$?
	# The user's cd may have replaced ours: later in the rc file, or since the last prompt.
	if [[ -z ${_cudaenv_prompted-} || $PWD != "${_cudaenv_dir-}" ]]; then
		_cudaenv_prompted=1
		_cudaenv_wrap cd
	fi
	_cudaenv_sync announce
	return "$status"
}

function cudaenv {
	local code status=0
	case " $* " in
	*" --help "* | *" -h "*) "$_cudaenv_program" "$@" || status=$? ;;
	" shell "?* | " use "?*)
		code=$(CUDAENV_SHELL=bash "$_cudaenv_program" "$@") || status=$?
		eval "$code"
		;;
	*) "$_cudaenv_program" "$@" || status=$? ;;
	esac
	_cudaenv_lent || _cudaenv_sync "after-${1-}"
	return "$status"
}

_cudaenv_wrap cd
_cudaenv_wrap pushd
_cudaenv_wrap popd
# Last, so that it sees what direnv has done. '&& :' keeps a failed status from ending 'set -e'.
if [[ ${PROMPT_COMMAND[*]-} != *_cudaenv_prompt* ]]; then
	PROMPT_COMMAND="${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}_cudaenv_prompt && :"
fi
# cudaenv's answers define this anew, and _cudaenv_watch.
_cudaenv_appeared() { false; }
_cudaenv_dir=
