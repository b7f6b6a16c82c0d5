#!/usr/bin/env bats
# A kill or a full disk at the steps that change the disk: at each with CUDAENV_TEST_THOROUGH.

load ../lib/common

# survives OLD NEW COMMAND...: OLD and NEW are what state() may print after the fault. The same
# command must then succeed, and give NEW.
survives() (
	trap - DEBUG # Bats traces each command, which would take most of the time.
	local old=$1 new=$2 step steps fault now stride=3 first=1
	if is_sanitized; then stride=15; fi
	if [[ -n $TEST_THOROUGH ]]; then stride=1; fi
	shift 2
	cp -a "$HOME" "$SCRATCH/saved"
	restore() { rm -rf "$HOME" && cp -a "$SCRATCH/saved" "$HOME" && cd "$HOME"; }
	# The library also makes syncs free.
	export LD_PRELOAD=$HELPERS/faults.so
	restore
	same "$(state)" "$old"
	FAULT_LOG=$SCRATCH/steps expect 0 cudaenv "$@"
	steps=$(wc -l <"$SCRATCH/steps")
	((steps > 1))
	for fault in kill full; do
		if [[ $fault == full ]] && ((stride > 1)); then first=2; fi
		for ((step = first; step <= steps; step += stride)); do
			restore
			FAULT=$fault FAULT_AT=$step cudaenv "$@" >"$SCRATCH/said" 2>&1 || :
			now=$(state)
			[[ $now == "$old" || $now == "$new" ]] || fail "$fault at $step of $steps: $now" "$(<"$SCRATCH/said")"
			if [[ $1 != uninstall || $now != "$new" ]]; then expect 0 cudaenv "$@"; fi
			same "$(state)" "$new"
			absent "$(echo "$HOME"/..cudaenv.*)"
		done
	done
)

# Every listed toolkit, whether it is whole, and the choices.
state() {
	local line
	while read -r line; do printf '%s ' "${line%% files*}"; done < <(cudaenv verify 2>&1)
	echo "| $(readlink "$ROOT/current") $(cat "$HOME/.cudaenv" 2>/dev/null)"
}

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_JOBS=1
	hide_programs 'g++-*' 'clang*'
	given 12.1
	cudaenv global 12.1
	ONE="12.1.1: all 27"
}

@test "install" {
	# Each file costs steps, so one of each kind: a program, a mended header, a library, a link, a .pc.
	edit_release 12.4.1 'keep = "bin/nvcc", "math_functions.h", "libcudart.so.12.4.1", "libcudart.so.12", ".pc"
for key in "cuda_nvcc", "cuda_cudart":
    replace(key, data=pack("top", {name: text for name, text in components(release)[key].items() if name.endswith(keep)}))
del manifest["cuda_cccl"]'
	serve "$CUDAENV_MIRROR"
	survives "$ONE | versions/12.1.1 " "$ONE 12.4.1: all 9 | versions/12.1.1 " install 12.4.1 --profile minimal --no-check
	same "$(grep -E '^(sync filesystem|rename .*/(store|versions)/)' "$SCRATCH/steps" | cut -d' ' -f1 | xargs)" \
		"sync rename rename sync rename"
}

@test "install --with" {
	survives "$ONE | versions/12.1.1 " "12.1.1: all 29 | versions/12.1.1 " install 12.1.1 --with gdb --no-check
}

@test "a replacement that takes two renames is finished by the next command" {
	touch "$ROOT/versions/12.1.1/mine"
	mv "$ROOT/versions/"{,.replaced-}12.1.1
	expect 0 cudaenv install 12.1.1 --with gdb --no-check
	[[ -e $ROOT/versions/12.1.1/mine && -e $ROOT/versions/12.1.1/bin/cuda-gdb ]]
	absent "$ROOT/versions/12.1.1/include/cublas_api.h"
}

@test "uninstall" {
	given 12.4
	survives "$ONE 12.4.1: all 27 | versions/12.1.1 " "$ONE | versions/12.1.1 " uninstall 12.4.1
}

@test "gc" {
	given 12.4
	cudaenv uninstall 12.4
	survives "$ONE | versions/12.1.1 " "$ONE | versions/12.1.1 " gc
	same "$(find "$ROOT/store" -mindepth 1 -maxdepth 1 | wc -l)" 3
}

@test "global" {
	given 12.4
	survives "$ONE 12.4.1: all 27 | versions/12.1.1 " "$ONE 12.4.1: all 27 | versions/12.4.1 " global 12.4
}

@test "local" {
	project "$HOME" "version = 11.8 # ours"
	survives "$ONE | versions/12.1.1 version = 11.8 # ours" "$ONE | versions/12.1.1 version = 12.1 # ours" local 12.1
}
