#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the tests need of one of Debian's kernels, named as for userspace/vm/fetch-stock.sh.
# It prints a folder in the user's cache, which it fills if need be.
#
#   fetch-kernel.sh KERNEL          vmlinuz, build (a KDIR) and modules
#   fetch-kernel.sh KERNEL source   the parts of the kernel's tree that are named below
#   fetch-kernel.sh KERNEL archive  linux.tar.xz, the whole tree
#   fetch-kernel.sh KERNEL env      prints instead the shell's exports for building with it, if any
#   fetch-kernel.sh KERNEL version  prints instead its version, such as 6.12

# shellcheck disable=SC2031 # provide() sets target in the subshell that calls these functions
vm=$(dirname "$0")/../../userspace/vm
# shellcheck source=userspace/vm/releases.sh
source "$vm/releases.sh"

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

make_archive() {
	find_suite "^linux-source-$version\$" linux-source-
	unpack root "linux-source-$version"
	mv "root/usr/src/linux-source-$version.tar.xz" linux.tar.xz
	rm -r root
}

make_source() {
	local archive

	archive=$(provide "archives/$version" make_archive linux.tar.xz)
	echo "profbuf: unpacking parts of the kernel's source into $target" >&2
	tar -xf "$archive/linux.tar.xz" -I 'xz -T0' --no-same-owner --strip-components=1 \
		--wildcards --no-wildcards-match-slash "${source_parts[@]/#/*/}"
}

print_exports() {
	local folder

	choose_cross_variables
	[ ${#cross[@]} = 0 ] || echo "export ${cross[*]@Q}"
	folder=$("$vm/fetch-stock.sh" "$name")
	# It came with its own compiler, whose files only its own gcov reads.
	[ ! -d "$folder/bin" ] || echo "export PATH=${folder@Q}/bin:\$PATH PLUGIN_FOR=${folder@Q}/bin/kernel-gcc"
}

usage="usage: ${0##*/} KERNEL [source | archive | env | version], with a KERNEL such as default or 6.12-arm64"
choose_kernel "${1-}" && [ "$version" ] || die "$usage"
case ${2-} in
"") exec "$vm/fetch-stock.sh" "$name" ;;
source) provide "sources/$version" make_source "${source_parts[@]}" ;;
archive) provide "archives/$version" make_archive linux.tar.xz ;;
env) print_exports ;;
version) echo "$version" ;;
*) die "$usage" ;;
esac
