#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks Debian's kernel packages into the user's cache, unless they are there
# already, and prints the folder. A KERNEL is a version such as 6.1, for x86-64,
# or a version and a flavour: 6.1-arm64, 6.1-i386 or 6.1-rt.
#
#   fetch-kernel.sh KERNEL          vmlinuz, build (a KDIR) and modules
#   fetch-kernel.sh KERNEL source   the parts of the kernel's tree that are named below
#   fetch-kernel.sh KERNEL archive  linux.tar.xz, the whole tree
#   fetch-kernel.sh KERNEL env      prints instead the shell's exports for a cross build, if any

# shellcheck disable=SC2031 # provide() sets target in the subshell that calls these functions
# shellcheck source=selftests/scripts/debian.sh
source "$(dirname "$0")/debian.sh"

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

# The ABI number in a package's name moves with each update, so ask a metapackage.
# That of the distribution's default kernel has no version in its name.
find_release() {
	local meta package

	for meta in "linux-image-$version-$flavour" "linux-image-$flavour"; do
		package=$(dependencies "$meta" '^linux-image-[0-9]') || continue
		if [[ $package == "linux-image-$version."* ]]; then
			echo "${package#linux-image-}"
			return
		fi
	done
	die "apt knows no $flavour kernel of version $version; it offers ${package:-none}" \
		"run 'apt-get update', or name the versions it has, as in 'make test KERNELS=6.12'"
}

make_kernel() {
	local release headers kbuild modules

	[ "$flavour" ] || die "$target is missing, and Debian has no such kernel" \
		"name a flavour of arm64, i386 or rt, or build it with selftests/scripts/build-kernel.sh"
	use_machines_packages
	release=$(find_release)
	headers=$(dependencies "linux-headers-$release" '^linux-headers-')
	kbuild=$(dependencies "linux-headers-$release" '^linux-kbuild-')
	unpack root "linux-image-$release" "linux-headers-$release" "$headers"
	# Kbuild's programs run on the host, and serve every architecture.
	use_hosts_packages
	unpack root "$kbuild"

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

	archive=$(provide "archives/$version" make_archive linux.tar.xz)
	echo "profbuf: unpacking parts of the kernel's source into $target" >&2
	tar -xf "$archive/linux.tar.xz" -I 'xz -T0' --no-same-owner --strip-components=1 \
		--wildcards --no-wildcards-match-slash "${source_parts[@]/#/*/}"
}

print_exports() {
	choose_cross_variables
	[ ${#cross[@]} = 0 ] || echo "export ${cross[*]@Q}"
}

usage="usage: ${0##*/} KERNEL [source | archive | env], with a KERNEL such as 6.1 or 6.1-arm64"
[[ ${1-} =~ ^([0-9]+\.[0-9]+)(-[a-z0-9]+)?$ ]] || die "$usage"
version=${BASH_REMATCH[1]}
case ${BASH_REMATCH[2]} in
"") choose_machine amd64 && flavour=cloud-amd64 ;;
-rt) choose_machine amd64 && flavour=rt-amd64 ;;
-i386) choose_machine i386 && flavour=686-pae ;;
-arm64) choose_machine arm64 && flavour=cloud-arm64 ;;
*) choose_machine amd64 && flavour= ;; # from build-kernel.sh
esac
case ${2-} in
"") provide "kernels/$1" make_kernel vmlinuz build ;;
source) provide "sources/$version" make_source "${source_parts[@]}" ;;
archive) provide "archives/$version" make_archive linux.tar.xz ;;
env) print_exports ;;
*) die "$usage" ;;
esac
