#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install-deps.sh [build | demo | lint | deb | debian | arch]: installs what the
# tests lack, or what that kind of make target lacks. Without apt, it lists them and fails.

set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

gcc=$(gcc -dumpversion 2>/dev/null || echo 12)
plugins=$(gcc -print-file-name=plugin 2>/dev/null || true)

# Each is a Debian package, then the program or the pkg-config file that it brings.
build_needs=(
	gcc:gcc
	g++:g++
	"gcc-$gcc-plugin-dev:$plugins/include/gcc-plugin.h"
	binutils:gprof
	pkgconf:pkg-config
	libc6-dev:/usr/include/stdio.h
	libdw-dev:libdw.pc
	libelf-dev:libelf.pc
	libevent-dev:libevent_openssl.pc
	libjansson-dev:jansson.pc
	libncurses-dev:ncursesw.pc
	libnl-genl-3-dev:libnl-genl-3.0.pc
	libprotobuf-c-dev:libprotobuf-c.pc
	libssl-dev:openssl.pc
	zlib1g-dev:zlib.pc
	pahole:pahole
	protobuf-c-compiler:protoc-c
	xz-utils:xz
)
demo_needs=(
	busybox-static:busybox
	cpio:cpio
	graphviz:dot
	kmod:modinfo
	lcov:lcov
	qemu-system-x86:qemu-system-x86_64
)
test_needs=(
	"${demo_needs[@]}"
	bc:bc
	bison:bison
	clang:clang
	cmake:cmake
	flex:flex
	gcc-11:gcc-11
	gcc-11-plugin-dev:/usr/lib/gcc/x86_64-linux-gnu/11/plugin/include/gcc-plugin.h
	gcc-arm-none-eabi:arm-none-eabi-gcc
	gcc-i686-linux-gnu:i686-linux-gnu-gcc
	gcc-powerpc-linux-gnu:powerpc-linux-gnu-gcc
	gcc-riscv64-unknown-elf:riscv64-unknown-elf-gcc
	gcc-s390x-linux-gnu:s390x-linux-gnu-gcc
	gcovr:gcovr
	golang-go:go
	groff-base:groff
	jq:jq
	libc6-dev-i386-cross:/usr/i686-linux-gnu/include/stdio.h
	libc6-dev-powerpc-cross:/usr/powerpc-linux-gnu/include/stdio.h
	libc6-dev-s390x-cross:/usr/s390x-linux-gnu/include/stdio.h
	libclang-rt-dev:/usr/lib/llvm-14/lib/clang/14.0.6/lib/linux
	lld:ld.lld
	man-db:man
	llvm:llvm-cov
	musl-tools:musl-gcc
	openssl:openssl
	qemu-system-arm:qemu-system-arm
	qemu-system-misc:qemu-system-riscv32
	qemu-user:qemu-ppc
	socat:socat
	time:/usr/bin/time
	valgrind:callgrind_annotate
	tmux:tmux
	uftrace:uftrace
	xxd:xxd
	zsh:zsh
)
arch_needs=(
	gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc
	gcc-11-aarch64-linux-gnu:aarch64-linux-gnu-gcc-11
	gcc-11-i686-linux-gnu:i686-linux-gnu-gcc-11
	"gcc-$gcc-plugin-dev-aarch64-linux-gnu:/usr/lib/gcc-cross/aarch64-linux-gnu/$gcc/plugin/include"
	"gcc-$gcc-plugin-dev-i686-linux-gnu:/usr/lib/gcc-cross/i686-linux-gnu/$gcc/plugin/include"
	libc6-dev-arm64-cross:/usr/aarch64-linux-gnu/include/stdio.h
)
deb_needs=(
	build-essential:/usr/share/build-essential/list
	debhelper:dh
	dh-dkms:dh_dkms
	dpkg-dev:dpkg-buildpackage
)
lint_needs=(
	clang-format:clang-format
	clang-tidy:clang-tidy
	perl:prove
	shellcheck:shellcheck
	sparse:sparse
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

case ${1-} in
build) needs=("${build_needs[@]}") ;;
deb) needs=("${build_needs[@]}" "${deb_needs[@]}") ;;
debian) needs=(debootstrap:debootstrap git:git) ;;
demo) needs=("${build_needs[@]}" "${demo_needs[@]}") ;;
lint) needs=("${build_needs[@]}" "${lint_needs[@]}") ;;
arch) needs=("${build_needs[@]}" "${test_needs[@]}" "${arch_needs[@]}") ;;
*) needs=("${build_needs[@]}" "${test_needs[@]}") ;;
esac

missing=()
for need in "${needs[@]}"; do
	have "${need#*:}" || missing+=("${need%:*}")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if ! have apt-get || { [ "$(id -u)" != 0 ] && ! have sudo; }; then
	echo "profbuf: install these Debian packages, or their equivalents here: ${missing[*]}" >&2
	exit 1
fi
echo "profbuf: installing with apt-get, as root: ${missing[*]}" >&2
as_root apt-get -qq update
as_root DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 \
	--no-install-recommends install "${missing[@]}"
