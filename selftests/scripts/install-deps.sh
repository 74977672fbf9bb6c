#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install-deps.sh [build | demo | lint | deb | debian | arch]: installs what the
# tests lack, or what that kind of make target lacks. Without apt, it lists them and fails.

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
test_needs=(
	"${demo_needs[@]}"
	acl:setfacl
	bc:bc
	bison:bison
	clang:clang
	cmake:cmake
	dwz:dwz
	flex:flex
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
	libcapture-tiny-perl:/usr/share/perl5/Capture/Tiny.pm
	libdatetime-perl:/usr/share/doc/libdatetime-perl
	libtimedate-perl:/usr/share/perl5/Date/Parse.pm
	lld:ld.lld
	man-db:man
	llvm:llvm-cov
	musl-tools:musl-gcc
	openssl:openssl
	python3-colorlog:/usr/lib/python3/dist-packages/colorlog
	qemu-system-arm:qemu-system-arm
	qemu-system-riscv32:qemu-system-riscv32
	qemu-user:qemu-ppc
	socat:socat
	time:/usr/bin/time
	valgrind:callgrind_annotate
	tmux:tmux
	uftrace:uftrace
	xxd:xxd
	zip:zip
	zsh:zsh
	zstd:zstd
)
arch_needs=(
	gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc
	gcc-powerpc64le-linux-gnu:powerpc64le-linux-gnu-gcc
	gcc-riscv64-linux-gnu:riscv64-linux-gnu-gcc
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

# The oldest release that profbuf supports, of those that are installed or that apt offers.
oldest_gcc() {
	{
		gcc -dumpversion
		compgen -c gcc- || true
		! have apt-cache || apt-cache pkgnames gcc-
	} | awk -F - '/^(gcc-)?[0-9]+$/ && $NF >= 11 { print $NF }' | sort -n | sed -n 1p
}

install_test_compilers() {
	oldest=$(oldest_gcc)
	# A container comes with no lists of packages, so apt may offer more than it knows of.
	if ((oldest > 11 && oldest == $(gcc -dumpversion))) && can_install; then
		update_lists
		oldest=$(oldest_gcc)
	fi
	install_missing "gcc-$oldest:gcc-$oldest" "libclang-rt-dev:$(clang -print-resource-dir)/lib"
	install_plugin_headers "gcc-$oldest"
}

install_cross_compilers() {
	local triplet

	for triplet in aarch64-linux-gnu i686-linux-gnu; do
		install_missing "gcc-$oldest-$triplet:$triplet-gcc-$oldest"
		install_plugin_headers "$triplet-gcc" "$triplet"
	done
}

kind=${1-test}
case $kind in
build) install_missing "${build_needs[@]}" ;;
deb) install_missing "${build_needs[@]}" "${deb_needs[@]}" ;;
debian) install_missing debootstrap:debootstrap e2fsprogs:mke2fs git:git qemu-system-x86:qemu-system-x86_64 ;;
demo) install_missing "${build_needs[@]}" "${demo_needs[@]}" ;;
lint) install_missing "${build_needs[@]}" "${lint_needs[@]}" ;;
arch) install_missing "${build_needs[@]}" "${test_needs[@]}" "${arch_needs[@]}" ;;
*) kind="test" && install_missing "${build_needs[@]}" "${test_needs[@]}" ;;
esac

# The remaining packages depend on which compilers the distribution has just installed.
[ "$kind" = debian ] || install_plugin_headers gcc
[[ $kind != @(test|arch) ]] || install_test_compilers
[ "$kind" != arch ] || install_cross_compilers
