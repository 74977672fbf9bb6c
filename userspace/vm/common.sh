# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # for the scripts that source this
#
# What every script here needs: strict error handling, messages, the cache, and the
# machines that a guest can be.

set -euo pipefail
shopt -s inherit_errexit

here=$(dirname "${BASH_SOURCE[0]}")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/profbuf

# Replaces control characters, and those of Unicode that hide or reorder text.
printable() {
	LC_ALL=C tr -d '\r' | LC_ALL=C tr '\000-\010\013-\037\177' '?' |
		LC_ALL=C sed -E 's/\xc2[\x80-\x9f]|\xd8\x9c|\xe2\x80[\x8b-\x8f\xaa-\xae]|\xe2\x81[\xa0-\xaf]|\xef\xbb\xbf/?/g'
}

say() {
	printf 'profbuf: %s\n' "$@" | printable >&2
}

die() {
	say "$@"
	exit 1
}

# choose_machine NAME: takes Debian's name for an architecture, and sets the variables below.
# "foreign" is empty if the host's programs run on it.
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
	sysroot=$("$here/fetch-sysroot.sh" "$machine") || return
	cross=("ARCH=$kbuild_arch" "CROSS_COMPILE=$triplet-" "SYSROOT=$sysroot")
}
