# shellcheck shell=bash
# Completion for bash. The candidates come from cudaenv's own table of commands.
_cudaenv_complete() {
	local words=() word
	# Bash splits at "=" and "@", so the line is split again here.
	read -r -a words <<<"${COMP_LINE:0:COMP_POINT}_"
	word=${words[${#words[@]} - 1]%_}
	words[${#words[@]} - 1]=$word
	mapfile -t COMPREPLY < <("${_cudaenv_program:-cudaenv}" complete "${words[@]:1}")
	if [[ $word == *=* && $COMP_WORDBREAKS == *=* ]]; then COMPREPLY=("${COMPREPLY[@]#*=}"); fi
}
complete -o default -F _cudaenv_complete cudaenv
