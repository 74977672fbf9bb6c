#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-gcc.sh RELEASE: prints the path of that GCC. It is gcc-RELEASE or gcc on PATH, or else
# conda-forge's build, which micromamba installs in the user's cache the first time.

set -euo pipefail

die() {
	printf 'profbuf: %s\n' "$@" >&2
	exit 1
}

[[ $# = 1 && $1 =~ ^[0-9]+$ ]] || die "usage: fetch-gcc.sh RELEASE, such as 15"
command -v "gcc-$1" && exit
[ "$(gcc -dumpversion | cut -d . -f 1)" = "$1" ] && command -v gcc && exit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/profbuf/toolchains
prefix=$cache/gcc-$1
gcc=$prefix/bin/x86_64-conda-linux-gnu-gcc

mkdir -p "$cache"
exec 9>"$prefix.lock"
flock 9
if [ ! -x "$gcc" ] || [ -e "$prefix.partial" ]; then
	command -v micromamba >/dev/null ||
		die "gcc-$1 is not on PATH, and neither is micromamba, which can install it" \
			"install one of them: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
	echo "profbuf: installing GCC $1 from conda-forge in $prefix" >&2
	# A conda environment cannot be moved, so a file marks one that is not whole yet.
	touch "$prefix.partial"
	rm -rf "$prefix"
	micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "gcc_impl_linux-64=$1" >&2
	rm "$prefix.partial"
fi
echo "$gcc"
