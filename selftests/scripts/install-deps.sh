#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install-deps.sh [lint | debian | arch]: installs the Debian packages that the tests lack, or
# that kind of them. Without apt, it lists them and fails.

root=$(dirname "$0")/../..
# shellcheck source=userspace/install/install-deps.sh
source "$root/userspace/install/install-deps.sh"

oldest_supported=$(sed -n 's/^#define PROFBUF_GCC_OLDEST //p' "$root/include/profbuf/gcc.h")

test_needs=(
	"${demo_needs[@]}"
	acl:setfacl
	bc:bc
	bison:bison
	bubblewrap:bwrap
	chromium:chromium
	clang:clang
	cmake:cmake
	cmark-gfm:cmark-gfm
	curl:curl
	diff-cover:diff-cover
	dwz:dwz
	flex:flex
	gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc
	gcc-arm-none-eabi:arm-none-eabi-gcc
	gcc-i686-linux-gnu:i686-linux-gnu-gcc
	gcc-powerpc-linux-gnu:powerpc-linux-gnu-gcc
	gcc-riscv64-unknown-elf:riscv64-unknown-elf-gcc
	gcc-s390x-linux-gnu:s390x-linux-gnu-gcc
	gcovr:gcovr
	gdb-multiarch:gdb-multiarch
	golang-go:go
	groff-base:groff
	iproute2:ip
	jq:jq
	libc6-dev-i386-cross:/usr/i686-linux-gnu/include/stdio.h
	libc6-dev-powerpc-cross:/usr/powerpc-linux-gnu/include/stdio.h
	libc6-dev-s390x-cross:/usr/s390x-linux-gnu/include/stdio.h
	libcapture-tiny-perl:/usr/share/perl5/Capture/Tiny.pm
	libdatetime-perl:/usr/share/doc/libdatetime-perl
	libtimedate-perl:/usr/share/perl5/Date/Parse.pm
	libxml2-utils:xmllint
	linux-perf:perf
	lld:ld.lld
	man-db:man
	llvm:llvm-cov
	musl-tools:musl-gcc
	openssl:openssl
	python3:python3
	python3-colorlog:/usr/lib/python3/dist-packages/colorlog
	python3-pytest:/usr/lib/python3/dist-packages/pytest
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
	gcc-powerpc64le-linux-gnu:powerpc64le-linux-gnu-gcc
	gcc-riscv64-linux-gnu:riscv64-linux-gnu-gcc
	libc6-dev-arm64-cross:/usr/aarch64-linux-gnu/include/stdio.h
)
lint_needs=(
	clang-format:clang-format
	clang-tidy:clang-tidy
	perl:prove
	shellcheck:shellcheck
	sparse:sparse
)

# The oldest release that profbuf supports, of those that are installed or that apt offers.
oldest_gcc() {
	{
		gcc -dumpversion
		compgen -c gcc- || true
		! have apt-cache || apt-cache pkgnames gcc-
	} | awk -F - -v least="$oldest_supported" '/^(gcc-)?[0-9]+$/ && $NF >= least { print $NF }' | sort -n | sed -n 1p
}

install_test_compilers() {
	oldest=$(oldest_gcc)
	# A container comes with no lists of packages, so apt may offer more than it knows of.
	if ((oldest > oldest_supported && oldest == $(gcc -dumpversion))) && can_install; then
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
debian) install_missing debootstrap:debootstrap e2fsprogs:mke2fs git:git qemu-system-x86:qemu-system-x86_64 ;;
lint) install_missing "${build_needs[@]}" "${lint_needs[@]}" ;;
arch) install_missing "${build_needs[@]}" "${test_needs[@]}" "${arch_needs[@]}" ;;
*) kind="test" && install_missing "${build_needs[@]}" "${test_needs[@]}" ;;
esac

# The remaining packages depend on which compilers the distribution has just installed.
[ "$kind" = debian ] || install_plugin_headers gcc
[[ $kind != @(test|arch) ]] || install_test_compilers
[ "$kind" != test ] || install_plugin_headers aarch64-linux-gnu-gcc aarch64-linux-gnu
[ "$kind" != arch ] || install_cross_compilers
