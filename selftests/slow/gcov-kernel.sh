#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf.ko beside the kernel's own gcov. profbuf covers pbtest.ko and the kernel
# covers vendor.ko, of which a second build asks for both.

read -r version _ <<<"${KERNELS:-default}"
kernel=$("$(dirname "$0")/../scripts/build-kernel.sh" "$version" small) || exit
KERNEL=$kernel/vmlinuz KDIR=$kernel/build

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# guest_keep NAME BUILD: a capture, and what debugfs has of that build of vendor.ko
guest_keep() {
	keep "$1"
	mkdir -p "out/$1/gcda"
	find /sys/kernel/debug/gcov -path "*/$2/*.gcda" | while read -r file; do
		cat "$file" >"out/$1/gcda/${file##*/}"
	done
}

in_guest() {
	insmod pbtest.ko
	act calls 30000 0 &
	act calls 20000 1
	wait $!
	for _ in 1 2; do
		insmod gcov/vendor.ko
		rmmod vendor
	done
	insmod gcov/vendor.ko
	guest_keep together gcov

	profbuf reset
	act calls 70
	guest_keep profbuf-reset gcov
	echo 1 >/sys/kernel/debug/gcov/reset
	guest_keep debugfs-reset gcov

	rmmod vendor
	insmod both/vendor.ko
	guest_keep mixed both
	echo 1 >/sys/kernel/debug/gcov/reset
	guest_keep mixed-reset both
}

# build_vendor FOLDER [WRAPPER...]
build_vendor() {
	cp -R "$root/selftests/modules/vendor" "$1"
	echo 'GCOV_PROFILE := y' >>"$1/Makefile"
	"${@:2}" make -s -C "$KDIR" M="$PWD/$1" PBTEST="$pbtest_coverage" KCFLAGS=-DFROM_KCFLAGS modules
}

setup() {
	export MAKEFLAGS=
	make -s -C "$root" O="$build" KDIR="$KDIR" pbtest-coverage 2>pbtest.errors ||
		fail "$(cat pbtest.errors)"
	build_vendor gcov
	build_vendor both profbuf build --coverage --exclude part_two.c -- 2>both.errors ||
		fail "$(cat both.errors)"
	boot --file "$pbtest_coverage/pbtest.ko" --file gcov --file both
}

# expect_debugfs_hits NAME BUILD PART COUNT
expect_debugfs_hits() {
	cp "$shared/$2/part_$3.gcno" "$shared/$1/gcda"
	expect_equal "the kernel's count of part $3" \
		"$(annotate "part_$3" "$shared/$1" | marked "part $3")" "$4"
}

test_both_are_exact_at_once() {
	extract together
	expect_hits target 50006
	expect_debugfs_hits together gcov one 3
	expect_equal "what profbuf covers" "$(status_of together '[.images[].name] | join(" ")')" pbtest
}

test_a_profbuf_reset_leaves_gcov_alone() {
	extract profbuf-reset
	expect_hits target 70
	expect_debugfs_hits profbuf-reset gcov one 3
}

test_a_debugfs_reset_leaves_profbuf_alone() {
	extract debugfs-reset
	expect_hits target 70
	expect_debugfs_hits debugfs-reset gcov one 0
}

test_asking_for_both_is_warned_of() {
	expect_equal "the warnings" "$(grep -c "also asks for the kernel's gcov" "$shared/both.errors")" 1
	expect_no_match "$shared/pbtest.errors" gcov
}

test_each_object_has_one_owner() {
	extract mixed-reset
	expect_hits "part one" 1 part_one
	expect_equal "profbuf's copy of gcov's object" "$(find out -name part_two.gcda)" ""
	expect_debugfs_hits mixed both two 1
	expect_equal "gcov's copy of profbuf's object" "$(find "$shared/mixed" -name part_one.gcda)" ""
}

run_tests "$@"
