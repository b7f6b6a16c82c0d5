#!/usr/bin/env bats
# The hook, in the real shells, typed into on a terminal. Each test runs in all of them.

load ../lib/common

setup_file() {
	enter_scratch "$BATS_FILE_TMPDIR"
	expect 0 cudaenv install 12.1 12.4 13.0
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	need zsh fish
	ROOT=$(cd "$BATS_FILE_TMPDIR/home/.local/share/cudaenv" && pwd -P)
	export CUDAENV_ROOT=$ROOT NOTES=$SCRATCH/notes PATH=$SCRATCH/bin:$PATH
	rm -f "$ROOT/current"
	mkdir -p "$SCRATCH/bin" ~/.config/fish ~/.local/share/fish/generated_completions
	# 'note' writes down a text, or else the version of the nvcc on PATH.
	cat >"$SCRATCH/bin/note" <<-'EOF'
		#!/bin/sh
		text=${1-$(nvcc --version 2>/dev/null | sed 's/.*V//')}
		printf '%s ' "${text:--}" >>"$NOTES"
	EOF
	chmod +x "$SCRATCH/bin/note"
	BEFORE='' AFTER='' SHELLS='bash zsh fish'
}

# typed NOTES LINE...: in each shell, typing the lines must leave these notes. $BEFORE and $AFTER go
# around the hook's line in the rc file; STATUS stands for $?, and NAME for the shell's name.
typed() {
	local shell status
	for shell in $SHELLS; do
		rm -rf "$SCRATCH/work" "$NOTES"
		mkdir -p "$SCRATCH"/work/{plain,a/deep}
		cd "$SCRATCH/work"
		project a 12.1
		project b 12.4
		project missing 11.8
		status='$?'
		case $shell in
		bash) printf '%s\n' "PS1='READY\$((n += 1))>'; n=0" "$BEFORE" 'eval "$(cudaenv init bash)"' "$AFTER" >~/.bashrc ;;
		zsh) printf '%s\n' 'skip_global_compinit=1' >~/.zshenv &&
			printf '%s\n' "setopt promptsubst; n=0; precmd() { ((n += 1)) }; PS1='READY\$n>'" "$BEFORE" 'eval "$(cudaenv init zsh)"' "$AFTER" >~/.zshrc ;;
		fish) status='$status' &&
			printf '%s\n' 'set fish_greeting; set n 0; function fish_title; end; function fish_prompt; echo -n "READY$n>"; end' \
				'function count_prompts --on-event fish_prompt; set -g n (math $n + 1); end' "$BEFORE" 'cudaenv init fish | source' "$AFTER" >~/.config/fish/config.fish ;;
		esac
		sed -i "s/NAME/$shell/g" ~/.bashrc ~/.zshrc ~/.config/fish/config.fish 2>/dev/null || :
		printf '%s\n' "${@:2}" | sed "s/STATUS/$status/g; s/NAME/$shell/g" | TERM=xterm python3 "$LIB/terminal.py" "$shell" -i >"$SCRATCH/$shell.screen" ||
			fail "$(<"$SCRATCH/$shell.screen")"
		same "$shell: $(<"$NOTES")" "$shell: $1 " || fail "$(<"$SCRATCH/$shell.screen")"
	done
}

# How often each shell's terminal showed a text.
shown() {
	local shell
	for shell in $SHELLS; do grep -acF -- "$1" "$SCRATCH/$shell.screen" || :; done | xargs
}

@test "cd, pushd and popd switch within the same line, and say so once" {
	typed "- 12.1.1 12.1.1 12.4.1 12.1.1 -" note "cd a && note" "cd deep && note" "pushd ../../b && note" "popd && note" "cd ../../plain && note"
	same "$(shown "using CUDA 12.1.1"), $(shown "using CUDA 12.4.1")" "2 2 2, 1 1 1"
	CUDAENV_QUIET=1 typed "12.1.1" "cd a && note"
	same "$(shown "using CUDA")" "0 0 0"
}

@test "a project file that is created, edited or removed is seen by the next prompt" {
	typed "12.4.1 13.0.2 12.1.1 12.4.1 12.1.1" "cd a/deep" "echo 12.4 >.cudaenv" note "echo 13.0 >.cudaenv" note \
		"printf 12.1 | iconv -t UTF-16LE >.cudaenv" note "printf 12.4 | iconv -t UTF-16LE >.cudaenv" note "rm .cudaenv" note
}

@test "a global choice made in another shell is seen too" {
	typed "13.0.2 -" "#outside cudaenv global 13.0 2>/dev/null" "" note "cudaenv global --unset && note"
}

@test "shell outranks the project, goes back, and keeps its choice when validation fails" {
	typed "12.4.1 13.0.2 12.4.1 3 12.4.1 12.1.1" "cd a" "cudaenv shell 12.4 && note" "cudaenv use 13 && note" "cudaenv shell - && note" \
		"FAKE_RUNTIME=/x cudaenv shell 13; note STATUS" note "cudaenv shell --help" "cudaenv shell --unset && note"
	expect 1 cudaenv shell 12.4
	contains "$err" "cudaenv init bash"
}

@test "two shells hold different toolkits at once" {
	typed "12.4.1 12.1.1" "cudaenv shell 12.1" "#outside bash -c 'eval \"\$(cudaenv init bash)\"; cudaenv shell 12.4; note' 2>/dev/null" "" note
}

@test "a missing pin is said once, and nvcc then fails rather than being another" {
	printf '#!/bin/sh\necho Vsystem\n' >"$SCRATCH/bin/nvcc"
	chmod +x "$SCRATCH/bin/nvcc"
	typed "system 12.1.1 - system" note "cd a && note" "cd ../missing && note" "mkdir in && cd in" "cd ../.. && note"
	same "$(shown "run 'cudaenv install 11.8'")" "1 1 1"
}

@test "leaving restores the environment, but for the user's own changes" {
	local dump='env | grep -v -e ^PWD= -e ^OLDPWD= -e ^_= | sort'
	typed "0 /mine" "export CUDA_HOME=/theirs" "$dump >before" "cd a" "cd ../b" "cd ../missing" "cd .." "$dump | cmp - before; note STATUS" \
		"cd a" 'export LD_LIBRARY_PATH="/mine:$LD_LIBRARY_PATH"' "cd .." 'note $LD_LIBRARY_PATH'
}

@test "a prompt with nothing changed starts no process, and keeps the status" {
	typed "7 12.1.1" "cd a/deep" "" "#children" "" "" "" "#children" "sh -c 'exit 7'" "note STATUS" 'note $CUDAENV_ACTIVE'
	local shell
	for shell in $SHELLS; do same "$shell $(grep -a ^children "$SCRATCH/$shell.screen" | uniq -c | awk '{ print $1 }')" "$shell 2"; done
}

@test "PATH is no longer after nested shells, a repeated init or a thousand switches" {
	local again='eval "$(cudaenv init NAME)"' many='for i in {1..500}; do cd ../b; cd ../a; done' before
	before=$(snapshot "$ROOT")
	check() { typed "0 0" "cd a" "printenv PATH >../path" "$1" "$1" "$2" "printenv PATH | cmp - ../path; note STATUS" \
		"NAME -ic 'NAME -ic \"printenv PATH >../inner\"'; cmp ../inner ../path; note STATUS"; }
	# ASan makes each switch slow, and finds nothing new in the later ones.
	if is_sanitized; then many=${many/500/5}; fi
	export CUDAENV_QUIET=1
	SHELLS="bash zsh" check "$again" "$many"
	SHELLS=fish check "cudaenv init fish | source" "for i in (seq $(tr -dc 0-9 <<<"${many#*..}")); cd ../b; cd ../a; end"
	same "$(snapshot "$ROOT")" "$before"
}

@test "a new tmux server starts with the same PATH" {
	need tmux
	typed "0" "cd a" "printenv PATH >../path" \
		"tmux -S ../socket -f /dev/null new -d NAME -ic 'printenv PATH >../inner; tmux wait -S done' \\; wait done" "cmp ../inner ../path; note STATUS"
}

@test "it works under set -eu, with any kind of PROMPT_COMMAND" {
	SHELLS="bash zsh" BEFORE='set -eu' typed "12.1.1 12.4.1" "cd a && note" "false && true" "cudaenv shell 12.4" note
	local kind
	for kind in "PROMPT_COMMAND='note \$?;'" "PROMPT_COMMAND=('note \$?' :)"; do
		SHELLS=bash BEFORE=$kind typed "0 0 5 12.4.1 0" "echo 12.4 >.cudaenv" "(exit 5)" note
	done
	SHELLS=bash AFTER="PROMPT_COMMAND+=\$'\\nnote \$?'" typed "0 5" "(exit 5)"
}

@test "a user's own cd is still called, whether it comes before the hook or after" {
	local own='cd() { note mine; builtin cd "$@"; }'
	SHELLS="bash zsh" BEFORE=$own typed "mine 12.1.1" "cd a && note"
	SHELLS="bash zsh" AFTER=$own typed "mine 12.1.1" "cd a && note"
	SHELLS=fish AFTER='function cd; note mine; builtin cd $argv; end' typed "mine 12.1.1" "cd a && note"
}

@test "a Python environment comes and goes, in either order" {
	python3 -m venv --without-pip --prompt '' "$SCRATCH/venv"
	export VIRTUAL_ENV_DISABLE_PROMPT=1
	check() { typed "12.1.1 12.1.1 0 12.4.1 - 0" "printenv PATH >path" "source $1" "cd a && note" deactivate note "cd .." \
		"printenv PATH | cmp - path; note STATUS" "cd a" "source $1" "cd ../b && note" "cd .." deactivate note "printenv PATH | cmp - path; note STATUS"; }
	SHELLS="bash zsh" check "$SCRATCH/venv/bin/activate"
	SHELLS=fish check "$SCRATCH/venv/bin/activate.fish"
}

@test "a conda environment comes and goes, in either order" {
	use_conda
	[[ $TEST_CONDA == *mamba ]] || unavailable "this needs mamba or micromamba"
	mkdir -p "$SCRATCH"/conda/{conda-meta,bin}
	export MAMBA_ROOT_PREFIX=$SCRATCH/mamba MAMBA_CHANGEPS1=false
	local mamba=${TEST_CONDA##*/}
	check() { typed "12.1.1 12.1.1 12.4.1 - 0" "$mamba activate $SCRATCH/conda" "$mamba deactivate" "printenv PATH >path" \
		"$mamba activate $SCRATCH/conda" "cd a && note" "$mamba deactivate" note "$mamba activate $SCRATCH/conda" "cd ../b && note" "cd .." \
		"$mamba deactivate" note "printenv PATH | cmp - path; note STATUS"; }
	SHELLS="bash zsh" BEFORE="eval \"\$($TEST_CONDA shell hook -s NAME)\"" check
	SHELLS=fish BEFORE="$TEST_CONDA shell hook -s fish | source" check
}

@test "direnv changes PATH in the same project, whichever hook is first" {
	need direnv
	check() { typed "12.1.1 yes 12.4.1 - 0" "printenv PATH >path" "echo 'PATH_add mine; export MARK=yes' >a/.envrc; direnv allow a" \
		"cd a" note 'note $MARK' "cd ../b" note "cd ../a" "cd .." "" note "printenv PATH | cmp - path; note STATUS"; }
	SHELLS="bash zsh" BEFORE='eval "$(direnv hook NAME)"' check
	SHELLS="bash zsh" AFTER='eval "$(direnv hook NAME)"' check
	SHELLS=fish BEFORE='direnv hook fish | source' check
	SHELLS=fish AFTER='direnv hook fish | source' check
}

@test "a huge project file hangs no prompt" {
	typed "- 12.4.1" "truncate -s 1G .cudaenv" note "cd b && note"
}

@test "a shell that is not interactive switches, and prints nothing" {
	project a 12.1
	project missing 11.8
	local shell
	for shell in bash zsh; do
		same "$($shell -c "eval \"\$(cudaenv init $shell)\"; cd missing; cd ../a; printenv CUDAENV_ACTIVE" 2>&1)" 12.1.1
	done
	same "$(fish -c 'cudaenv init fish | source; cd missing; cd ../a; printenv CUDAENV_ACTIVE' 2>&1)" 12.1.1
}

@test "bash starts with one process, and init's output can still be kept for later" {
	project a 12.1
	cd a
	local try
	# A start that straddles two seconds asks twice.
	for try in 1 2 3; do
		expect 0 bash -xc 'eval "$(cudaenv init bash)"; printenv CUDAENV_ACTIVE'
		[[ $err == *"hook bash silent"* ]] || break
	done
	same "$out" 12.1.1
	((BASH_VERSINFO[0] * 10 + BASH_VERSINFO[1] < 51)) || lacks "$err" "hook bash silent" || fail "in $try tries"
	cudaenv init bash | cat >../kept
	echo 12.4 >.cudaenv
	same "$(bash -c '. ../kept; printenv CUDAENV_ACTIVE')" 12.4.1
	same "$(bash -c 'code=$(cudaenv init bash); cd ..; eval "$code"; echo "${CUDAENV_ACTIVE-none}"')" none
}

@test "a project file far above is seen when it appears, also from behind a link" {
	typed "- 12.4.1 12.1.1 -" "mkdir -p plain/$(printf 'd/%.0s' {1..30}) && ln -s plain/$(printf 'd/%.0s' {1..30}) link" "cd link" note \
		"echo 12.4 >$SCRATCH/work/plain/.cuda-version" note "echo 12.1 >$SCRATCH/work/plain/d/d/.cudaenv" note \
		"rm $SCRATCH/work/plain/.cuda-version $SCRATCH/work/plain/d/d/.cudaenv" note
}

@test "Tab completes commands, options and versions" {
	check() { typed "$ROOT/versions/13.0.2 12.4.1" "cudaenv pref#tab 13#tab >out" "xargs note <out" "cd b" "cudaenv current --sh#tab | xargs note"; }
	SHELLS="bash fish" check
	SHELLS=zsh BEFORE='autoload compinit; compinit -uD' check
	same "$(cudaenv complete install 11.7 | xargs) $(cudaenv complete install --with gdb,cup)" "11.7.1 11.7.0 gdb,cupti"
	same "$(cudaenv complete env --format=f)" "--format=fish"
}

@test "init --install adds the line to the right file, once" {
	printf 'alias a=b' >~/.bashrc
	local shell
	for shell in bash bash zsh zsh fish fish; do expect 0 cudaenv init $shell --install; done
	same "$(cat ~/.bashrc ~/.zshrc ~/.config/fish/config.fish | grep -c ' init ') $(head -n 1 ~/.bashrc)" "3 alias a=b"
	project . 12.4
	for shell in bash zsh fish; do same "$(PATH=/usr/bin $shell -ic 'printenv CUDAENV_ACTIVE' 2>/dev/null </dev/null)" 12.4.1; done
}

@test "a variable that is lent to one command does not stay" {
	typed "12.1.1 0 12.1.1 12.4.1" "cd a" "printenv PATH >../path" "PATH=/usr/bin cudaenv current" note \
		"printenv PATH | cmp - ../path; note STATUS" "CUDAENV_VERSION=13 cudaenv current; note" "PATH=/usr/bin cd ../b" note
}

@test "NVIDIA's wheels stop being shadowed by the next prompt, and start again when they go" {
	local site=.venv/lib/python3.11/site-packages look='printenv LD_LIBRARY_PATH; note STATUS'
	typed "0 1 0" "cd a" "mkdir -p $site/nvidia/other" "$look" \
		"mkdir -p $site/nvidia/cuda_runtime/lib; touch $site/nvidia/cuda_runtime/lib/libcudart.so.12" "$look" \
		"rm -r $site/nvidia" "$look"
}
