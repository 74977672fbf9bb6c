#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-stock.sh KERNEL: unpacks one of Debian's kernels into the user's cache, unless it is
# there already, and prints a folder that holds vmlinuz, build (a KDIR) and modules.
#
# KERNEL is a release such as 6.1.0-28-amd64, or a version such as 6.1 for its newest release.
# The version can be "default", for the host's distribution, or "newest", and may end in
# -arm64, -i386 or -rt.

# shellcheck source=userspace/vm/releases.sh
source "$(dirname "$0")/releases.sh"
# shellcheck source=userspace/vm/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

find_release() {
	if [ "$release" ]; then
		find_suite "^linux-image-${release//+/\\+}\$" "linux-image-$release" "$machine"
	elif [ "$flavour" ]; then
		find_suite "^linux-image-[0-9.]+(-[0-9]+|\\+[a-z0-9.]+)-$flavour\$" "linux-image-$version." "$machine"
	else
		die "the cache lacks $name, and Debian has no such kernel" \
			"name a flavour of arm64, i386 or rt, or build it with selftests/scripts/build-kernel.sh"
	fi
	release=${package#linux-image-}
}

make_kernel() {
	local headers kbuild parts modules

	find_release
	headers=root/usr/src/linux-headers-$release
	kbuild=$(dependencies "linux-headers-$release" '^linux-kbuild-')
	# Newer images are split into several packages, on which the one named "image" depends.
	mapfile -t parts < <(dependencies "linux-image-$release" '^linux-(base|binary|modules)-[0-9]'
		dependencies "linux-headers-$release" '^linux-headers-')
	unpack root "linux-image-$release" "linux-headers-$release" "${parts[@]}"
	add_toolchain "$kbuild" "$headers/.kernelvariables"

	# Debian's Makefile reaches the common headers through /usr/src.
	# shellcheck disable=SC2016 # make expands this
	sed -i 's|/usr/src/|$(abspath $(dir $(realpath $(lastword $(MAKEFILE_LIST))))..)/|' "$headers/Makefile"

	modules=$(find root -type d -path "*/lib/modules/$release/kernel")
	ln -s "${modules%/kernel}" modules
	ln -s "$(find root -path root/usr/src -prune -o -type f -name 'vmlinu[xz]*' -print -quit)" vmlinuz
	ln -s "$headers" build
}

choose_kernel "${1-}" ||
	die "'${1-}' names none of Debian's kernels; give a version such as 6.12, or \"default\" or \"newest\""
provide "kernels/$name" make_kernel vmlinuz build
