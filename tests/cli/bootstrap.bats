#!/usr/bin/env bats
# How bootstrap gets packages, with stand-ins for the clients; and install.sh.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/advice

# A machine that has one client and lacks Jansson. Its build stops at configure, which says its flags.
machine_with() {
	hide_programs apt-get dnf pacman zypper sudo pkg-config micromamba mamba conda rpm2archive
	mkdir -p source
	cp -R "$TEST_SOURCE"/{bootstrap,build-aux} source/
	stand_in ../work/source/configure 'echo "configured with $CPPFLAGS"; exit 1'
	stand_in pkg-config '[ "$2" != jansson ] || [ -e "$BUILD_DIR/packages/usr/include/jansson.h" ]'
	stand_in "$1" "echo \"$1 \$*\" >>'$SCRATCH/log'; ${2-}"
	export BUILD_DIR=$SCRATCH/build
	sed -i '/jansson/!d' source/build-aux/needs.tsv
}

stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"$SCRATCH/visible/$1"
	chmod +x "$SCRATCH/visible/$1"
}

@test "with sudo, each client installs its own name for what is missing" {
	local pair
	for pair in 'dnf install -y jansson-devel' 'pacman -S --needed --noconfirm jansson' 'zypper --non-interactive install libjansson-devel'; do
		machine_with "${pair%% *}"
		stand_in sudo 'exec "$@"'
		expect 1 source/bootstrap
		contains "$(tail -n 1 "$SCRATCH/log")" "${pair% *}"
		contains "$(tail -n 1 "$SCRATCH/log")" " ${pair##* }"
	done
}

@test "with --no-sudo, dnf only downloads, and the build is pointed to what was unpacked" {
	put tree/usr/include/jansson.h
	put tree/usr/bin/patchelf '#!/bin/sh' 'exit 1'
	mkdir tree/usr/lib64
	ln -s /usr/lib64/libother.so.1 tree/usr/lib64/libother.so
	machine_with dnf "tar -czf \"\$BUILD_DIR/packages.work/archives/a.rpm\" -C '$PWD/tree' ."
	stand_in rpm2archive 'exec cat'
	stand_in sudo "touch '$SCRATCH/sudo'"
	expect 1 source/bootstrap --no-sudo
	contains "$(<"$SCRATCH/log")" "download --resolve"
	contains "$err" "-idirafter $BUILD_DIR/packages/usr/include"
	same "$(readlink "$BUILD_DIR/packages/usr/lib64/libother.so")" /usr/lib64/libother.so.1
	absent "$SCRATCH/sudo"
}

@test "with pacman and no sudo, a conda client serves; with neither, the error names the portable tarball" {
	machine_with pacman
	expect 1 source/bootstrap
	contains "$err" "cannot be had without root: "
	contains "$err" "portable tarball"
	stand_in micromamba 'mkdir -p "$4/include" "$4/conda-meta"; touch "$4/include/jansson.h"'
	expect 1 source/bootstrap
	contains "$err" "downloading with micromamba"
	contains "$err" "configured with"
	absent "$SCRATCH/log"
}

@test "install.sh takes a path or an address, and only with the right digest" {
	put top/bin/cudaenv '#!/bin/sh' 'echo cudaenv 9'
	chmod +x top/bin/cudaenv
	tar -czf a.tar.gz top
	local digest install=$TEST_SOURCE/packaging/install.sh
	digest=$(sha256sum <a.tar.gz | cut -c-64)
	put ~/.local/bin/mine mine
	expect 2 "$install" a.tar.gz
	expect 1 "$install" a.tar.gz "${digest//?/0}"
	contains "$err" "nothing was installed"
	same "$(cd ~/.local && find . -mindepth 1 | sort | xargs)" "./bin ./bin/mine"
	expect 0 "$install" a.tar.gz "$digest"
	same "$(~/.local/bin/cudaenv) $(<~/.local/bin/mine)" "cudaenv 9 mine"
	command -v curl wget >/dev/null || return 0
	serve "$PWD"
	PREFIX=$SCRATCH/other expect 0 "$install" "$URL/a.tar.gz" "$digest"
	test -x "$SCRATCH/other/bin/cudaenv"
}
