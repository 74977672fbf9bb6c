#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An arm64 server's kernel runs at EL2, and keeps its per-CPU offset in another register there.

fetch_kernel=$(dirname "$0")/../scripts/fetch-kernel.sh
kernel=$("$fetch_kernel" default-arm64) || exit
eval "$("$fetch_kernel" default-arm64 env)"
KERNEL=$kernel/vmlinuz KDIR=$kernel/build

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

in_guest() {
	act calls 300 0
	act calls 45 1
	dmesg >out/dmesg
	keep run
}

setup() {
	MAKEFLAGS='' make -s -C "$root" O="$build" KDIR="$KDIR" target-tool pbtest-coverage
	boot --cpus 2 --module "$pbtest_coverage/pbtest.ko" --qemu-arg -machine --qemu-arg virtualization=on \
		--qemu-arg -cpu --qemu-arg neoverse-n1
}

test_per_cpu_counters_are_exact() {
	expect_match "$shared/dmesg" 'VHE mode initialized|Virtualization Host Extensions'
	extract run
	expect_hits target 345
}

run_tests "$@"
