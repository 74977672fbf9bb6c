#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-perf.sh MACHINE: prints a folder in the cache that holds Debian's perf for arm64 or i386,
# with the libraries that it needs beside it.

# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/../../userspace/vm/debian.sh"

# The C library is the cross compiler's own, which "profbuf vm" adds.
copy_libraries() {
	local name file

	for name in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p'); do
		[[ ! -e $name && $name != @(ld-*|libc.*|libm.*) ]] || continue
		file=$(find root -name "$name" -print -quit)
		[ "$file" ] || die "no package that linux-perf depends on has $name"
		install "$file" .
		copy_libraries "$name"
	done
}

make_perf() {
	use_suite host "$machine"
	unpack_with_dependencies root linux-perf
	cp root/usr/bin/perf .
	copy_libraries perf
	rm -rf root
}

choose_machine "${1-}" || die "usage: ${0##*/} arm64 | i386"
provide "programs/perf-$machine" make_perf perf
