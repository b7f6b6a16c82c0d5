#!/bin/sh
# Installs a portable tarball of cudaenv under ~/.local, or under $PREFIX.
# Usage: install.sh PATH-OR-URL SHA256
set -eu

die() {
	echo "install.sh: error: $1" >&2
	echo "install.sh: hint: $2" >&2
	exit "${3:-1}"
}

[ $# = 2 ] || die "expected a tarball and its SHA-256" "run 'install.sh PATH-OR-URL SHA256'" 2
prefix=${PREFIX:-${HOME:?}/.local}
mkdir -p "$prefix"
# Beside its destination, since /tmp may not allow programs to run.
scratch=$(mktemp -d "$prefix/.cudaenv-install.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

case $1 in
*://*) if command -v curl >/dev/null; then curl -fsSL -o "$scratch/tarball" "$1"; else wget -qO "$scratch/tarball" "$1"; fi ;;
*) cp -- "$1" "$scratch/tarball" ;;
esac || die "cannot get the tarball" "check its name; an address needs curl or wget"

digest=$(sha256sum <"$scratch/tarball")
[ "${digest%% *}" = "$(echo "$2" | tr A-F a-f)" ] ||
	die "its SHA-256 is ${digest%% *}, not $2" "nothing was installed; get the tarball again"

mkdir "$scratch/new"
{ tar -xzf "$scratch/tarball" -C "$scratch/new" --strip-components=1 --no-same-owner &&
	version=$("$scratch/new/bin/cudaenv" --version); } ||
	die "that holds no cudaenv that runs here" "take cudaenv-VERSION-portable-$(uname -m).tar.gz"

# Renamed one by one, so that a program which is running keeps its old file.
(cd "$scratch/new" && find . ! -type d) | while read -r file; do
	mkdir -p "$prefix/${file%/*}"
	mv -f "$scratch/new/$file" "$prefix/$file"
done
cat <<END
$version is installed. Add this line to the end of ~/.bashrc, and run it once in this shell:

    eval "\$('$prefix/bin/cudaenv' init bash)"
END
