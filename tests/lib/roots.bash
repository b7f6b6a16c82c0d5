# For the tests that work in a scratch Debian system. Loaded after common.bash.
# shellcheck disable=SC2034,SC2154

need_root() {
	[[ $UID == 0 ]] || skip "a scratch system needs root"
	PATH+=:/usr/sbin:/sbin need debootstrap
}

# debian_root KIND: prints where it is. See debian-root.
debian_root() {
	"$LIB/debian-root" "$TEST_CACHE" "$1" >"$SCRATCH/root.log" 2>&1 || fail "$(tail "$SCRATCH/root.log")" || return
	echo "$TEST_CACHE/roots/$1"
}

# A copy that the test may change, in $SYSTEM.
new_system() {
	local origin
	origin=$(debian_root "$1")
	SYSTEM=$(mktemp -d "$SCRATCH/$1.XXXX")
	cp -a "$origin/." "$SYSTEM"
}

# inside SCRIPT: runs it there as root, with nothing of our environment but the mirror.
inside() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec /usr/sbin/chroot "$0" "$@"' "$SYSTEM" \
		/usr/bin/env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
		DEBIAN_FRONTEND=noninteractive "CUDAENV_MIRROR=$CUDAENV_MIRROR" no_proxy=127.0.0.1 bash -ec "$1"
}

# as_user SCRIPT: the same as an ordinary user, in their home.
as_user() {
	inside "id user >/dev/null 2>&1 || useradd -m user; cd /home/user
		exec setpriv --reuid=user --regid=user --clear-groups env HOME=/home/user PATH=/home/user/.local/bin:/usr/bin bash -ec ${1@Q}"
}

remove_systems() {
	stop_servers
	rm -rf --one-file-system "$SCRATCH"/{bare,compiler,builder,plain-*}.*
}

# packaged TARGET PATTERN: makes it in the build directory, and prints the name of a copy.
packaged() {
	local dir=${TEST_PREFIX%/*}/packages
	mkdir -p "$dir"
	(
		flock 9
		if compgen -G "$dir/$2" >/dev/null; then exit; fi
		umask 077
		DEBFULLNAME=Test DEBEMAIL=test@example.invalid make -s -C "$TEST_BUILD" "$1" >&2 &&
			find "$TEST_BUILD" -maxdepth 1 -name "$2" -exec install -m 644 -t "$dir" {} +
	) 9>"$dir/lock" || return
	compgen -G "$dir/$2"
}

cudaenv_version() {
	cudaenv --version | cut -d ' ' -f 2
}

source_tarball() {
	packaged dist "cudaenv-$(cudaenv_version).tar.gz"
}

binary_tarball() {
	packaged dist-binary "cudaenv-$(cudaenv_version)-linux-*.tar.gz"
}

deb_package() {
	packaged deb "cudaenv_$(cudaenv_version)_*.deb"
}

# portable_tarball MACHINE
portable_tarball() {
	[[ -x $TEST_CONDA ]] || fail "the portable build needs a conda client" || return
	PATH+=:${TEST_CONDA%/*} MAKEFLAGS="PORTABLE_WORK=$TEST_CACHE/portable" packaged dist-portable "cudaenv-$(cudaenv_version)-portable-*.tar.gz" | grep "$1"
}
