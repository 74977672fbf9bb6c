#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-stock.sh KERNEL: unpacks one of Debian's kernels into the user's cache, unless it is
# there already, and prints a folder that holds vmlinuz, build (a KDIR) and modules.
#
# KERNEL is a release such as 6.1.0-28-amd64, or a version such as 6.1 for its newest
# release. A version may end in -arm64, -i386 or -rt.

# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/debian.sh"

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
		"run 'apt-get update', or name a version that it has"
}

make_kernel() {
	local headers kbuild modules

	[ "$flavour$release" ] || die "the cache lacks $name, and Debian has no such kernel" \
		"name a flavour of arm64, i386 or rt, or build it with selftests/scripts/build-kernel.sh"
	use_machines_packages
	[ "$release" ] || release=$(find_release)
	headers=$(dependencies "linux-headers-$release" '^linux-headers-') ||
		die "apt knows no kernel $release, and /boot has none that can be read" \
			"give its image with --kernel, or build against a kernel that Debian still offers"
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

name=${1-}
choose_kernel "$name" || die "'$name' names none of Debian's kernels; give a version such as 6.1"
provide "kernels/$name" make_kernel vmlinuz build
