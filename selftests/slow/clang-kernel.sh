#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A module that Clang instruments, on a small kernel that Clang built from the source of
# the first of $KERNELS. That kernel runs constructors, and exports Clang's runtime itself.

read -r version _ <<<"${KERNELS:-default}"
kernel=$("$(dirname "$0")/../scripts/build-kernel.sh" "$version" clang) || exit
KERNEL=$kernel/vmlinuz KDIR=$kernel/build

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# Clang names the kernel's headers from the folder that it ran in.
gcov() {
	env -C "$KDIR" llvm-cov gcov "${@:1:$#-1}" "$PWD/${*: -1}"
}

guest_race() {
	act calls 300000 0 &
	act calls 200000 1
	wait $!
}

# This kernel takes a task off its CPU only in a call, which here is in run_churn().
guest_sleeper() {
	sh -c 'echo churn 4000000000 >/proc/pbtest' &
	sleep 1
	keep busy
	kill $!
	wait
}

in_guest() {
	insmod pbtest.ko
	guest_race
	keep loaded
	grep -q ' /sys/kernel/debug ' /proc/mounts || mount -t debugfs none /sys/kernel/debug
	find /sys/kernel/debug/gcov -type f >out/kernel-gcov
	guest_sleeper
	rmmod pbtest
	profbuf mark first

	insmod stripped.ko
	guest_race
	act calls 7
	rmmod pbtest
	profbuf mark second
	keep reloaded
	rmmod profbuf
}

setup() {
	MAKEFLAGS='' make -s -C "$root" O="$build" KDIR="$KDIR" pbtest-coverage
	strip --strip-unneeded -o stripped.ko "$pbtest_coverage/pbtest.ko"
	boot --file "$pbtest_coverage/pbtest.ko" --file stripped.ko
}

test_an_idle_module_gives_all_its_counts() {
	extract loaded
	expect_equal "the status" "$(status_of loaded .consistent)" false
	expect_hits init 1
	expect_hits target 500000
	expect_hits "failed init" 0
	expect_hits exit 0
}

test_a_function_that_a_task_waits_in_is_held_back() {
	expect_exit 3 profbuf extract -o out "$shared/busy.pbuf"
	expect_match stderr 'pbtest.gcda: only the last proven counts of .*\brun_churn\b'
	expect_hits rounds 0
	expect_hits never "0 0"
	expect_hits target 500000
}

test_counts_add_up_across_a_stripped_reload() {
	nm "$shared/stripped.ko" >symbols
	expect_exit 1 grep __llvm_gcov symbols
	extract reloaded
	expect_hits target 1000007
	expect_hits exit 2
	extract reloaded --label second
	expect_hits target 500007
	expect_hits init 1
}

test_the_kernels_own_gcov_does_not_see_the_module() {
	expect_equal "its files" "$(cat "$shared/kernel-gcov")" /sys/kernel/debug/gcov/reset
}

run_tests "$@"
