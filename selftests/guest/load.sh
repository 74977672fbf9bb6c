#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Exact counts and consistent snapshots while both CPUs are busy.

snapshots=200

# shellcheck source=selftests/modules/busy.sh
source "$(dirname "$0")/../modules/busy.sh"

in_guest() {
	profbuf start --calls pbtest
	act timer 500
	guest_on_both_cpus calls 5000000
	wait
	act timer 0
	cat /sys/module/pbtest/parameters/ticks >out/ticks
	keep exact
	profbuf stop

	guest_snapshots voluntary
	guest_snapshots full
}

setup() {
	make_links
	boot --cpus 2 --module "$pbtest_coverage/pbtest.ko" --file links.tar
}

test_two_cpus_and_an_interrupt_lose_no_count() {
	local ticks

	ticks=$(cat "$shared/ticks")
	[ "$ticks" -gt 0 ]
	extract exact
	expect_hits target $((10000000 + ticks))
	expect_calls pbtest_target $((10000000 + ticks))
	expect_callers pbtest_target run_calls=10000000 "tick=$ticks"
}

test_snapshots_under_load_are_consistent() {
	expect_consistent_snapshots
}

test_full_preemption_tears_snapshots_and_flags_them() {
	judge full >verdicts
	expect_equal "the number of flagged snapshots" "$(grep -c ^flagged verdicts)" $snapshots
	expect_match verdicts torn
	expect_exit 3 extract full/1
	expect_equal "consistent" "$(status_of full .consistent)" false
}

run_tests "$@"
