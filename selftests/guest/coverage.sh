#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Coverage through the life of a module.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# The number of live slab objects and vmalloc areas that profbuf.ko asked for.
guest_allocations() {
	local areas

	areas=$(awk '/\[profbuf\]/ { n++ } END { print n + 0 }' /proc/vmallocinfo)
	# Linux 5.10 has a line for each caller. Later kernels have a paragraph for each stack.
	if [ -e /sys/kernel/slab/kmalloc-64/alloc_calls ]; then
		sed G /sys/kernel/slab/kmalloc-*/alloc_calls
	else
		cat /sys/kernel/debug/slab/kmalloc-*/alloc_traces
	fi | awk -v RS= -v n="$areas" '/\[profbuf\]/ { n += $1 } END { print n }'
}

# guest_settle NUMBER: kfree_rcu() takes seconds, or less when memory is asked back.
guest_settle() {
	for _ in $(seq 50); do
		echo 2 >/proc/sys/vm/drop_caches
		sleep 0.2
		[ "$(guest_allocations)" -gt "$1" ] || break
	done
}

guest_reload() {
	for _ in $(seq "$1"); do
		insmod pbtest.ko
		act calls 3
		rmmod pbtest
	done
}

in_guest() {
	insmod pbtest.ko
	act calls 7
	keep loaded
	rmmod pbtest
	keep unloaded
	attempt failed_init insmod pbtest.ko fail_init=1
	keep failed_init

	insmod pbtest.ko
	act calls 100
	profbuf reset
	act calls 2
	keep reset
	rmmod pbtest

	profbuf reset
	insmod stripped.ko
	act calls 11
	rmmod pbtest
	keep stripped

	profbuf reset
	profbuf start --calls pbtest
	guest_reload 2
	guest_allocations >out/allocations.before
	guest_reload 14
	guest_settle "$(cat out/allocations.before)"
	guest_allocations >out/allocations.after
	keep reloads
}

# A load adds four arcs, so a table that kept those of old loads would fill up.
setup() {
	"${CROSS_COMPILE-}strip" --strip-unneeded -o stripped.ko "$pbtest_coverage/pbtest.ko"
	boot --append "profbuf.slots=32 slub_debug=ZPU,kmalloc-*" \
		--file "$pbtest_coverage/pbtest.ko" --file stripped.ko
}

test_counts_from_the_moment_of_loading() {
	extract loaded
	expect_hits init 1
	expect_hits target 7
	expect_hits "failed init" 0
	expect_hits exit 0
	expect_equal "the status" "$(status_of loaded '.images[] | "\(.name) \(.state) \(.objects)"')" \
		"pbtest loaded 1"
}

test_counts_survive_rmmod() {
	extract unloaded
	expect_hits init 1
	expect_hits target 7
	expect_hits exit 1
	expect_equal "the state" "$(status_of unloaded '.images[].state')" unloaded
}

# BusyBox tries a second system call when the first fails, so ask how often it loaded.
test_counts_survive_a_failed_init() {
	local loads

	expect_match "$shared/failed_init.txt" "Input/output error"
	loads=$(status_of failed_init '.images[].loads')
	[ "$loads" -ge 2 ]
	extract failed_init
	expect_hits init "$loads"
	expect_hits "failed init" $((loads - 1))
	expect_hits exit 1
}

test_reset_forgets_this_load_and_earlier_ones() {
	extract reset
	expect_hits init 0
	expect_hits target 2
	expect_hits exit 0
}

test_stripped_module() {
	extract stripped
	expect_hits init 1
	expect_hits target 11
	expect_hits exit 1
}

test_reloads_add_up() {
	extract reloads
	expect_hits init 16
	expect_hits target 48
	expect_hits exit 16
	expect_callers pbtest_target run_calls=48
	expect_equal "loads" "$(status_of reloads '.images[0].loads')" 16
	expect_equal "dropped calls" "$(status_of reloads .dropped.calls)" 0
}

test_reloads_take_no_more_memory() {
	local before after

	before=$(cat "$shared/allocations.before")
	after=$(cat "$shared/allocations.after")
	[ "$before" -gt 0 ] || fail "the kernel traced no allocation"
	[ "$after" -le "$before" ] || fail "14 more loads took the allocations from $before to $after"
}

test_same_capture_twice_changes_no_count() {
	extract reloads "$shared/reloads.pbuf"
	expect_hits target 48
	expect_calls pbtest_target 48
	extract reloads
	expect_hits target 48
}

test_later_snapshot_replaces_earlier_and_recordings_add() {
	extract loaded "$shared/unloaded.pbuf" "$shared/stripped.pbuf"
	expect_hits target 18
	expect_hits exit 2
}

run_tests "$@"
