#!/usr/bin/env bats
# compare, with fake toolkits.

load ../lib/common
load ../lib/advice

setup() {
	enter_healthy
	given 12.1 12.4
}

@test "a command runs under each toolkit, and each log is kept" {
	expect 1 cudaenv compare 12.4 12.1 --json -- sh -c 'nvcc --version; echo "$CUDA_HOME" >&2; [ $CUDAENV_ACTIVE = 12.4.1 ] || exit 7'
	same "$(json "*((r['toolkit'], r['status'], r['seconds'] > 0) for r in j['results'])")" "('12.4.1', 0, True) ('12.1.1', 7, True)"
	same "$(<"$(json "j['results'][1]['log']")")" "Cuda compilation tools, release 12.1, V12.1.1"$'\n'"$ROOT/versions/12.1.1"
	same "$(ls -A)" ""
}

@test "the default is all that are installed, in a table" {
	expect 0 cudaenv compare --logs logs -- printf '%s|' 'a b' '$HOME'
	same "$(awk '{ print $1, $2, $NF }' <<<"$out" | xargs)" "TOOLKIT STATUS LOG 12.1.1 ok $PWD/logs/12.1.1.log 12.4.1 ok $PWD/logs/12.4.1.log"
	expect 0 cudaenv compare --logs logs -- printf '%s|' 'a b' '$HOME'
	same "$(<logs/12.4.1.log)" 'a b|$HOME|'
}

@test "a command that is missing or never ends is a result" {
	expect 1 cudaenv compare 12.4 system -- no-such-program
	contains "$out" "system   failed (127)"
	expect 1 cudaenv compare 12.4 --timeout 1 -- sleep 1000
	contains "$out" "timed out"
}

@test "a mistake runs nothing" {
	expect 1 cudaenv compare 12.4 13.0 -- touch ran
	contains "$err" "cudaenv install 13.0"
	expect 2 cudaenv compare 12.4 12.4.1 -- touch ran
	expect 2 cudaenv compare --repeat 3 -- touch ran
	expect 1 cudaenv compare --logs /proc/logs -- touch ran
	contains "$err" --logs
	CUDAENV_ROOT=$SCRATCH/empty expect 1 cudaenv compare -- touch ran
	absent ran
	touch a.cu b.cu
	expect 2 cudaenv compare 12.1 12.4
	expect 2 cudaenv compare a.cu b.cu
	expect 2 cudaenv compare a.cu --repeat 0
	expect 2 cudaenv compare a.cu --arch hopper
	expect 1 cudaenv compare c.cu
}

# Gives each toolkit an nvcc that compiles C with MINOR defined, and reports as ptxas does.
compile_with_gcc() {
	local release nvcc
	for release in 12.1.1 12.4.1; do
		nvcc=$ROOT/versions/$release/bin/nvcc
		chmod u+w "${nvcc%/*}"
		rm -f "$nvcc"
		program "$nvcc" "minor=${release:3:1}" "$(
			cat <<-'EOF'
				[ "$1" != --list-gpu-code ] || exec printf 'sm_%s\n' 90 52 80
				for word; do case $word in -arch=*) arch=${word#*=} ;; esac; output=$word; done
				[ "$1" = -Xptxas ] || exec gcc "$1" -o "$output"
				echo "ptxas info    : Compiling entry function '_Z4stepPf' for '$arch'
				ptxas info    : Function properties for _Z4stepPf
				    16 bytes stack frame, ${minor}2 bytes spill stores, 8 bytes spill loads
				ptxas info    : Function properties for _Z6helperf
				    99 bytes stack frame, 99 bytes spill stores, 99 bytes spill loads
				ptxas info    : Used 3$minor registers, 256 bytes smem, 360 bytes cmem[0]" >&2
				exec gcc -DMINOR="$minor" -c -x c "$4" -o "$output"
			EOF
		)"
	done
}

# main_does STATEMENTS
main_does() {
	compile_with_gcc
	put k.cu '#include <stdio.h>' '#include <unistd.h>' "int main(int argc, char **argv) { $1 }"
}

@test "a file's kernels are tabulated, and nothing runs without a main or a GPU" {
	compile_with_gcc
	put k.cu 'int main_loop;'
	expect 0 cudaenv compare --no-check k.cu
	contains "$(tr -s ' ' <<<"$out")" $'step(float*) sm_90 12.1.1 31 12/8 B 16 B 256 B\n sm_90 12.4.1 34 42/8 B 16 B 256 B'
	contains "$err" "has no main()"
	main_does 'fopen("ran", "w");'
	CUDA_VISIBLE_DEVICES='' expect 0 cudaenv compare --no-check k.cu --json
	same "$(json "j['not_run'], j['outputs_agree'], j['results'][0]['run'], j['results'][0]['kernels'][0]['arch']")" "no GPU is visible None None sm_80"
	absent ran
	CUDA_VISIBLE_DEVICES='' expect 0 cudaenv compare --no-check k.cu --arch 5.2
	contains "$out" sm_52
}

@test "programs run by turns, and are timed" {
	main_does 'fprintf(fopen("order", "a"), "%d", MINOR); puts(argv[0]); puts(argv[2]);'
	expect 0 cudaenv compare --no-check k.cu --repeat 3 --args 'one two' --json
	same "$(<order)" 14411441
	same "$(json "j['outputs_agree'], *(len(r['run']['seconds']) for r in j['results'])")" "True 3 3"
	same "$(json "all([r['run'][k] for k in ('min', 'median', 'max')] == sorted(r['run']['seconds']) for r in j['results'])")" True
	same "$(tail -n 1 "$(json "j['results'][0]['run']['output']")")" two
	same "$(cd "$ROOT"/comparisons/* && echo *)" "12.1.1.log 12.1.1.out 12.4.1.log 12.4.1.out"
}

@test "outputs that differ fail the comparison, and outputs that vary decide nothing" {
	main_does 'printf("%d", MINOR);'
	expect 1 cudaenv compare --no-check k.cu --repeat 1
	contains "$out" "the outputs differ"
	main_does 'printf("%d", getpid());'
	expect 0 cudaenv compare --no-check k.cu --repeat 1 --json
	same "$(json "j['outputs_agree'], j['results'][1]['run']['agreement']")" "None varies"
}

@test "a build or a run that fails has no time" {
	main_does 'return MINOR == 4 ? 3 : 0;'
	expect 1 cudaenv compare --no-check k.cu --json
	same "$(json "j['outputs_agree'], *(j['results'][1][k] for k in ('failed_at', 'status', 'run'))")" "None run 3 None"
	main_does '_Static_assert(MINOR == 4, "too old");'
	expect 1 cudaenv compare --no-check k.cu --logs logs
	contains "$out" "12.1.1   compile failed (1)"
	contains "$(<logs/12.1.1.log)" "too old"
}
