#!/usr/bin/env bats
# Under 'run', a command behaves as under 'exec'. The scenarios are in lib/like_exec.

load ../lib/common

setup() {
	enter_scratch "$BATS_TEST_TMPDIR"
	export CUDAENV_SOURCES=nvidia
	project . 13.0 'profile = minimal'
	expect 0 cudaenv install
}

@test "with files, devices and closed descriptors" {
	expect 0 python3 -B "$LIB/like_exec/compare.py" files
}

@test "with pipes whose readers stall or leave, parallel writers and background children" {
	expect 0 python3 -B "$LIB/like_exec/compare.py" pipes
}

@test "each signal comes once, and a stopped command stops the job" {
	expect 0 python3 -B "$LIB/like_exec/compare.py" signals
}

@test "at a terminal: typing, the window's size and job control" {
	need dash
	expect 0 python3 -B "$LIB/like_exec/compare.py" terminal
}

@test "pagers, curses programs and shells get their keys" {
	need dash less more
	expect 0 python3 -B "$LIB/like_exec/compare.py" screens
}
