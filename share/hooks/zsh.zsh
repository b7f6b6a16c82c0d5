# The hook of cudaenv for zsh. A prompt with nothing changed starts no process: it compares the
# directory, a few variables, and the files that the last choice depended on.

_cudaenv_look() {
	emulate -L zsh
	local file text
	typeset -g _cudaenv_now="$PWD|$PATH|$CUDAENV_VERSION|$CUDAENV_STATE|$CUDAENV_ROOT|$VIRTUAL_ENV|$CONDA_PREFIX|$LOADEDMODULES"
	for file in "${_cudaenv_watch[@]}"; do
		[[ -e $file ]] || continue
		text=
		if [[ -f $file && -r $file ]]; then IFS= read -r -u 0 -k 65537 text <"$file" || :; fi
		_cudaenv_now+="|$file=$text"
	done
}

# $1 is "announce" to say which toolkit is taken, or "warn" for warnings only.
_cudaenv_sync() {
	emulate -L zsh
	_cudaenv_look
	[[ $_cudaenv_now != "$_cudaenv_seen" ]] || _cudaenv_appeared || return 0
	local voice=$1
	[[ -o interactive && $ZSH_SUBSHELL == 0 ]] || voice=silent
	eval "$("$_cudaenv_program" hook zsh "$voice" "$_cudaenv_said")"
	_cudaenv_look
	typeset -g _cudaenv_seen=$_cudaenv_now
}

_cudaenv_prompt() {
	_cudaenv_sync announce
}

function cudaenv {
	local code result=0
	case " $* " in
	*" --help "* | *" -h "*) "$_cudaenv_program" "$@" || result=$? ;;
	" shell "?* | " use "?*)
		code=$(CUDAENV_SHELL=zsh "$_cudaenv_program" "$@") || result=$?
		eval "$code"
		;;
	*) "$_cudaenv_program" "$@" || result=$? ;;
	esac
	# After 'PATH=/usr/bin cudaenv current', zsh puts that variable back, and none of those that we built on
	# it. It cannot be told from one that stays, so what is in doubt is left to the next prompt.
	case ${1-} in current | versions | list | ls | which | prefix | exec | env | check | doctor | recommend | compare) return "$result" ;; esac
	if [[ -z ${CUDAENV_ACTIVE-} || :$PATH: == *":${CUDA_HOME-}/bin:"* ]]; then _cudaenv_sync "after-${1-}"; fi
	return "$result"
}

() {
	emulate -L zsh
	typeset -ga chpwd_functions precmd_functions
	chpwd_functions=(${chpwd_functions:#_cudaenv_prompt} _cudaenv_prompt)
	precmd_functions=(${precmd_functions:#_cudaenv_prompt} _cudaenv_prompt)
}
# cudaenv's answers define this anew, and _cudaenv_watch.
_cudaenv_appeared() { false; }
_cudaenv_seen=
