#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks Debian's kernel packages into the user's cache, unless they are there
# already, and prints the folder. Nothing is installed.
#
#   fetch-kernel.sh VERSION          vmlinuz, build (a KDIR) and modules
#   fetch-kernel.sh VERSION source   the parts of the kernel's tree that are named below
#   fetch-kernel.sh VERSION archive  linux.tar.xz, the whole tree

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

cache=${XDG_CACHE_HOME:-$HOME/.cache}/profbuf
source_parts=(
	fs/fat
	include/linux/{lz4,zconf,zlib,zutil}.h
	lib/{lz4,zlib_deflate,zlib_inflate}
	scripts/checkpatch.pl
	scripts/const_structs.checkpatch
	scripts/spelling.txt
	tools/testing/selftests/kselftest.h
	tools/testing/selftests/kselftest_harness.h
)

die() {
	printf 'profbuf: %s\n' "$@" >&2
	exit 1
}

need_apt() {
	command -v apt-get >/dev/null ||
		die "$target is missing, and only Debian's packages can be fetched" \
			"fill it by hand: see \"Other kernels\" in Documentation/testing.md"
}

# dependencies PACKAGE REGEX
dependencies() {
	apt-cache depends "$1" 2>/dev/null | awk -v name="$2" '$1 == "Depends:" && $2 ~ name { print $2 }'
}

# unpack FOLDER PACKAGE...
unpack() {
	local folder=$1 deb

	shift
	echo "profbuf: downloading $* into $cache" >&2
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" >&2 ||
		die "the download failed; run 'apt-get update' and try again"
	for deb in *.deb; do
		dpkg-deb -x "$deb" "$folder"
		rm "$deb"
	done
}

# The ABI number in a package's name moves with each update, so ask a metapackage.
# That of the distribution's default kernel has no version in its name.
find_release() {
	local meta package

	for meta in "linux-image-$version-cloud-amd64" linux-image-cloud-amd64; do
		package=$(dependencies "$meta" '^linux-image-[0-9]') || continue
		if [[ $package == "linux-image-$version."* ]]; then
			echo "${package#linux-image-}"
			return
		fi
	done
	die "apt knows no cloud-amd64 kernel of version $version; it offers ${package:-none}" \
		"run 'apt-get update', or name the versions it has, as in 'make test KERNELS=6.12'"
}

make_kernel() {
	local release headers modules

	need_apt
	release=$(find_release)
	mapfile -t headers < <(dependencies "linux-headers-$release" '^linux-(headers|kbuild)-')
	unpack root "linux-image-$release" "linux-headers-$release" "${headers[@]}"

	# Debian's Makefile reaches the common headers through /usr/src.
	# shellcheck disable=SC2016 # make expands this
	sed -i 's|/usr/src/|$(dir $(realpath $(lastword $(MAKEFILE_LIST))))../|' \
		"root/usr/src/linux-headers-$release/Makefile"

	modules=$(find root -type d -path "*/lib/modules/$release/kernel")
	ln -s "${modules%/kernel}" modules
	ln -s "root/boot/vmlinuz-$release" vmlinuz
	ln -s "root/usr/src/linux-headers-$release" build
}

make_archive() {
	need_apt
	unpack root "linux-source-$version"
	mv "root/usr/src/linux-source-$version.tar.xz" linux.tar.xz
	rm -r root
}

make_source() {
	local archive

	archive=$(provide archives make_archive linux.tar.xz)
	echo "profbuf: unpacking parts of the kernel's source into $target" >&2
	tar -xf "$archive/linux.tar.xz" -I 'xz -T0' --no-same-owner --strip-components=1 \
		--wildcards --no-wildcards-match-slash "${source_parts[@]/#/*/}"
}

has_all() {
	local file

	for file; do
		[ -e "$target/$file" ] || return
	done
}

# provide FOLDER FUNCTION FILE...
#
# Unless FOLDER/VERSION holds every FILE, FUNCTION fills a draft that then takes its
# place. A run that is interrupted leaves only the draft, which the next discards.
provide() (
	target=$cache/$1/$version
	fill=$2
	shift 2
	if ! has_all "$@"; then
		mkdir -p "${target%/*}"
		exec {lock}>"$target.lock"
		flock "$lock"
	fi
	if ! has_all "$@"; then
		rm -rf "$target.draft"
		mkdir "$target.draft"
		cd "$target.draft"
		"$fill"
		rm -rf "$target"
		mv "$target.draft" "$target"
	fi
	echo "$target"
)

usage="usage: ${0##*/} VERSION [source | archive], with a VERSION such as 6.1"
version=${1-}
[[ $version =~ ^[0-9]+\.[0-9]+$ ]] || die "$usage"
case ${2-} in
"") provide kernels make_kernel vmlinuz build ;;
source) provide sources make_source "${source_parts[@]}" ;;
archive) provide archives make_archive linux.tar.xz ;;
*) die "$usage" ;;
esac
