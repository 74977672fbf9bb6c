#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A kernel with no ftrace, kallsyms or modversions, and with a gcov runtime of
# its own. It is built from the source of the first of $KERNELS.

read -r version _ <<<"${KERNELS:-default}"
kernel=$("$(dirname "$0")/../scripts/build-kernel.sh" "$version" small) || exit
KERNEL=$kernel/vmlinuz KDIR=$kernel/build

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

in_guest() {
	insmod pbtest.ko
	act calls 300000 0 &
	act calls 200000 1
	wait $!
	attempt calls profbuf start --calls pbtest
	attempt samples profbuf start --samples pbtest
	attempt glob profbuf start --calls --functions 'vfs_*'
	keep loaded
	rmmod pbtest
	keep unloaded
	rmmod profbuf
}

setup() {
	MAKEFLAGS='' make -s -C "$root" O="$build" KDIR="$KDIR" pbtest-coverage
	boot --file "$pbtest_coverage/pbtest.ko"
}

test_counts_are_exact() {
	extract loaded
	expect_hits init 1
	expect_hits target 500000
	expect_hits "failed init" 0
	expect_hits exit 0
}

test_counts_survive_rmmod() {
	extract unloaded
	expect_hits target 500000
	expect_hits exit 1
}

test_start_says_what_the_kernel_lacks() {
	local request

	for request in calls samples glob; do
		expect_match "$shared/$request.txt" "this kernel lacks CONFIG_KALLSYMS"
		expect_match "$shared/$request.txt" "^status 1$"
	done
}

run_tests "$@"
