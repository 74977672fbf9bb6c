#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install-deps.sh TARGET: installs the Debian packages that a target of the Makefile lacks.
# Without apt or a way to become root, it lists them and fails.

set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

# Each is a Debian package, then the program or the pkg-config file that it brings.
build_needs=(
	gcc:gcc
	g++:g++
	binutils:gprof
	pkgconf:pkg-config
	libarchive-dev:libarchive.pc
	libc6-dev:/usr/include/stdio.h
	libdw-dev:libdw.pc
	libelf-dev:libelf.pc
	libevent-dev:libevent_openssl.pc
	libiberty-dev:/usr/include/libiberty/demangle.h
	libjansson-dev:jansson.pc
	libncurses-dev:ncursesw.pc
	libnl-genl-3-dev:libnl-genl-3.0.pc
	libprotobuf-c-dev:libprotobuf-c.pc
	libssl-dev:openssl.pc
	zlib1g-dev:zlib.pc
	pahole:pahole
	protobuf-c-compiler:protoc-gen-c
	protobuf-compiler:protoc
	xz-utils:xz
)
demo_needs=(
	busybox-static:busybox
	cpio:cpio
	graphviz:dot
	kmod:modinfo
	lcov:lcov
	libjson-xs-perl:json_xs
	qemu-system-x86:qemu-system-x86_64
)
deb_needs=(
	build-essential:/usr/share/build-essential/list
	debhelper:dh
	dh-dkms:dh_dkms
	dpkg-dev:dpkg-buildpackage
)

have() {
	case $1 in
	*.pc) pkg-config --exists "${1%.pc}" ;;
	/*) [ -e "$1" ] ;;
	*) command -v "$1" ;;
	esac &>/dev/null
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		env "$@"
	else
		sudo env "$@"
	fi
}

can_install() {
	have apt-get && { [ "$(id -u)" = 0 ] || have sudo; }
}

update_lists() {
	[ "${updated-}" ] || as_root apt-get -qq update
	updated=y
}

# install_missing NEED...
install_missing() {
	local need missing=()

	for need; do
		have "${need#*:}" || missing+=("${need%:*}")
	done
	[ ${#missing[@]} -gt 0 ] || return 0

	if ! can_install; then
		echo "profbuf: install these Debian packages, or their equivalents here: ${missing[*]}" >&2
		exit 1
	fi
	echo "profbuf: installing with apt-get, as root: ${missing[*]}" >&2
	update_lists
	as_root DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
		-o Dpkg::Use-Pty=0 --no-install-recommends install "${missing[@]}"
}

# install_plugin_headers GCC [TRIPLET]: the package is named for the compiler's release.
install_plugin_headers() {
	local folder

	folder=$("$1" -print-file-name=plugin)
	install_missing "gcc-$("$1" -dumpversion)-plugin-dev${2:+-$2}:$folder/include/gcc-plugin.h"
}

# A script that has more lists can source this for its functions.
[ "${BASH_SOURCE[0]}" = "$0" ] || return 0

case $1 in
deps) extra=() ;;
deb) extra=("${deb_needs[@]}") ;;
demo | demo-pgo) extra=("${demo_needs[@]}") ;;
demo-stream) extra=("${demo_needs[@]}" gcovr:gcovr jq:jq socat:socat) ;;
demo-firmware) extra=(gcc-arm-none-eabi:arm-none-eabi-gcc qemu-system-arm:qemu-system-arm) ;;
esac
install_missing "${build_needs[@]}" "${extra[@]}"
install_plugin_headers gcc
