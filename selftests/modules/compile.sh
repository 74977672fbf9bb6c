# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that build against a kernel of their choice, and do not boot it.

# shellcheck source=selftests/ktap.sh
source "$(dirname "${BASH_SOURCE[0]}")/../ktap.sh"

# use_kernel NAME: sets kdir
use_kernel() {
	kdir=$("$root/selftests/scripts/fetch-kernel.sh" "$1")/build
}

# expect_clean_build NAME: of profbuf.ko, and of a module with coverage that depends on it
expect_clean_build() {
	use_kernel "$1"
	cp -R "$root/selftests/modules/pbtop" driver
	{
		make -s -C "$root" O="$build" KDIR="$kdir" module
		profbuf build --coverage -- make -s -C "$kdir" M="$PWD/driver"
	} |& tee said
	expect_no_match said warning -i
	modinfo driver/pbtop.ko >info
	expect_match info '^depends: +profbuf$'
}
