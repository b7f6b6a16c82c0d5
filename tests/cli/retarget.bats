#!/usr/bin/env bats
# The stand-in at bin/nvcc: where it stands, what reaches nvcc, and the verdict on a build.
# tests/unit/nvcc.c has the rules one by one, and tests/real/retarget.bats real compilers.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice
load ../lib/team

OLD='-gencode arch=compute_50,code=sm_50'
GAINED='-gencode=arch=compute_50,code=sm_89'

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_SOURCES=nvidia FAKE_LOG=$SCRATCH/calls
	fake_driver 12080 '89:RTX 4090' 570.86
	touch k.cu
}

pin() {
	project . 'version = 12.4' 'profile = minimal' "$@"
	expect 0 cudaenv run true
}

last_call() {
	tail -n 1 "$FAKE_LOG" | cut -d' ' -f2-
}

# compile [CUDAENV_COMMAND]: by the toolkit's path, as PyTorch and CMake do.
compile() {
	expect 0 cudaenv "${1:-run}" sh -c "\"\$CUDA_HOME/bin/nvcc\" $OLD -c k.cu -o k.o"
}

@test "a pin without the key changes no flag, and the verdict names the cure" {
	pin
	compile
	same "$(last_call)" "$OLD -c k.cu -o k.o"
	contains "$err" 'cannot run on the RTX 4090 (sm_89): k.cu has only sm_50'
	contains "$err" 'retarget'
}

@test "with the key, one line says what was changed" {
	pin 'retarget = true'
	compile
	contains "$(last_call)" "$GAINED"
	same "$err" 'cudaenv: added code for the RTX 4090 (sm_89) to k.cu, whose flags name only sm_50 (retarget = true)'
	compile exec
	contains "$(last_call)" "$GAINED"
	same "$err" ''
}

@test "a build that is right as it stands gets no line" {
	pin 'retarget = true'
	expect 0 cudaenv run nvcc -arch=sm_86 -c k.cu -o k.o
	same "$(last_call)|$err" '-arch=sm_86 -c k.cu -o k.o|'
}

@test "the verdict comes whatever the status, which stays the command's own" {
	pin 'retarget = true'
	expect 7 cudaenv run sh -c "nvcc $OLD -c k.cu -o k.o; exit 7"
	contains "$err" 'added code for'
	expect 9 cudaenv run nvcc --exit 9
}

@test "a call that cannot be read reaches nvcc untouched" {
	pin 'retarget = true'
	local flags
	for flags in '-gencode nonsense' "$OLD -optf missing" '-arch=sm_'; do
		# shellcheck disable=SC2086
		expect 0 cudaenv run nvcc $flags -c k.cu -o k.o
		same "$(last_call)" "$flags -c k.cu -o k.o"
	done
}

@test "a failed call is named if the script goes on, unless the script expected it" {
	pin
	FAKE_NVCC_ERROR='k.cu(1): error: no' expect 0 cudaenv run sh -c 'nvcc -arch=sm_89 -c k.cu -o k.o; true'
	contains "$err" 'nvcc failed for k.cu, though the command went on'
	FAKE_NVCC_ERROR='k.cu(1): error: no' expect 0 cudaenv run sh -c 'nvcc -arch=sm_89 -c k.cu -o k.o 2>/dev/null; true'
	same "$err" ''
}

@test "parallel calls are all recorded, in a private file that goes afterwards" {
	pin 'retarget = true'
	expect 0 cudaenv run sh -c "for i in \$(seq 40); do nvcc $OLD -c k\$i.cu -o k\$i.o & done; wait
		stat -c '%a %n' \"\$CUDAENV_JOURNAL\"; grep -c k[0-9] \"\$CUDAENV_JOURNAL\""
	local mode journal count
	read -r -d '' mode journal count <<<"$out" || :
	same "$mode $count" '600 40'
	absent "$journal"
}

@test "a call that outlives run still works" {
	pin 'retarget = true'
	expect 0 cudaenv exec env CUDAENV_JOURNAL="$SCRATCH/gone" sh -c "nvcc $OLD -c k.cu -o k.o"
	contains "$(last_call)" "$GAINED"
	absent "$SCRATCH/gone"
}

@test "one project's key does not reach another toolkit's nvcc" {
	given 12.1
	pin 'retarget = true'
	expect 0 cudaenv exec sh -c "\"\$0\" $OLD -c k.cu -o k.o" "$(cudaenv prefix 12.1)/bin/nvcc"
	same "$(last_call)" "$OLD -c k.cu -o k.o"
}

@test "a shared toolkit is retargeted, and not changed" {
	expect 0 admin install 12.4 --profile minimal
	share_root
	pin 'retarget = true'
	compile
	contains "$(last_call)" "$GAINED"
	compile exec
	contains "$(last_call)" "$GAINED"
	shared_is_untouched
}

@test "a system toolkit is retargeted, and not changed" {
	local home=$CUDAENV_SYSTEM_ROOT/usr/local/cuda-12.4 before
	CUDAENV_ROOT=$SCRATCH/maker given 12.4.1
	mkdir -p "$home"
	cp -R "$SCRATCH/maker/versions/12.4.1"/* "$home"
	mv -f "$home/bin/nvcc.real" "$home/bin/nvcc"
	before=$(snapshot "$CUDAENV_SYSTEM_ROOT")
	project . 'version = 12.4' 'retarget = true'
	compile
	contains "$(last_call)" "$GAINED"
	same "$(snapshot "$CUDAENV_SYSTEM_ROOT")" "$before"
}

@test "a toolkit that an earlier release installed is retargeted" {
	tar -xzf "$TEST_SOURCE/tests/fixtures/root-1.tar.gz" -C "$HOME"
	project . 'version = 12.4.1' 'profile = minimal' 'retarget = true'
	CUDAENV_MIRROR=/nowhere compile
	contains "$(last_call)" "$GAINED"
	expect 0 cudaenv verify
}

@test "a rise to independent threads gets a warning that names the release without it" {
	fake_driver 13000 '89:RTX 4090' 580.65
	project . 'version = 13.0' 'profile = minimal' 'retarget = true'
	compile
	contains "$err" 'k.cu was written for compute_50'
	contains "$err" 'cudaenv add version=12'
}
