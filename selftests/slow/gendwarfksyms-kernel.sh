#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A kernel that takes its symbols' versions from debug information. It is built from the
# source of the newest kernel.

kernel=$("$(dirname "$0")/../scripts/build-kernel.sh" newest gendwarfksyms) || exit
KERNEL=$kernel/vmlinuz KDIR=$kernel/build

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

in_guest() {
	act calls 1234
	keep loaded
}

setup() {
	MAKEFLAGS='' make -s -C "$root" O="$build" KDIR="$KDIR" pbtest-coverage
	boot --module "$pbtest_coverage/pbtest.ko"
}

test_an_instrumented_module_loads_and_counts() {
	extract loaded
	expect_hits target 1234
}

test_the_versions_are_checked_and_are_the_shipped_ones() {
	modprobe --dump-modversions "$pbtest_coverage/pbtest.ko" >versions
	expect_match versions '^0x[0-9a-f]{8}\sprofbuf_anchor_v1$'
	diff <(cut -f 1,2 "$root/module/kbuild/profbuf.symvers" | sort) \
		<(cut -f 1,2 "$kernel_out/Module.symvers" | sort)
}

run_tests "$@"
