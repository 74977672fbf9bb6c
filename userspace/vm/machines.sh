# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # for the scripts that source this
#
# The machines that a guest can be, under Debian's names for them.

# Their kernels and programs are kept here.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/profbuf

# choose_machine NAME: sets what follows. "foreign" is empty if the host's programs run there.
choose_machine() {
	machine=$1
	case $machine in
	amd64) cpu=x86_64 kbuild_arch=x86 qemu_program=qemu-system-x86_64 qemu_package=qemu-system-x86 ;;
	i386) cpu=i686 kbuild_arch=x86 qemu_program=qemu-system-x86_64 qemu_package=qemu-system-x86 ;;
	arm64) cpu=aarch64 kbuild_arch=arm64 qemu_program=qemu-system-aarch64 qemu_package=qemu-system-arm ;;
	# The tests only build for these.
	ppc64el) cpu=powerpc64le kbuild_arch=powerpc ;;
	riscv64) cpu=riscv64 kbuild_arch=riscv ;;
	*) return 1 ;;
	esac
	triplet=$cpu-linux-gnu foreign=
	[ "$cpu" = "$(uname -m)" ] || foreign=yes
}

# Sets the array "cross" to the variables with which make builds for that machine.
choose_cross_variables() {
	local sysroot

	cross=()
	[ "$foreign" ] || return 0
	sysroot=$("$(dirname "${BASH_SOURCE[0]}")/fetch-sysroot.sh" "$machine") || return
	cross=("ARCH=$kbuild_arch" "CROSS_COMPILE=$triplet-" "SYSROOT=$sysroot")
}
