#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Exact counts and consistent snapshots while both CPUs are busy.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

snapshots=200

# guest_on_both_cpus ACTION N: starts it, and sets $jobs. The reader keeps priority.
guest_on_both_cpus() {
	jobs=
	for cpu in 0 1; do
		taskset -c $cpu sh -c "echo $1 $2 >/proc/pbtest" &
		renice -n 19 -p $!
		jobs="$jobs $!"
	done
}

# guest_snapshots PREEMPTION_MODEL
guest_snapshots() {
	echo "$1" >/sys/kernel/debug/sched/preempt
	profbuf reset
	mkdir "out/$1"
	guest_on_both_cpus churn 4000000000
	cp -L links/* "out/$1"
	# shellcheck disable=SC2086 # a list of process ids
	kill $jobs
	wait
	keep "$1"
}

in_guest() {
	# One cp then takes all the snapshots: a process costs more than a snapshot.
	tar -xf links.tar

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
	mkdir links
	for i in $(seq $snapshots); do
		ln -s /dev/profbuf "links/$i.pbuf"
	done
	tar -cf links.tar links
	boot --cpus 2 --module "$pbtest_coverage/pbtest.ko" --file links.tar
}

# judge MODEL: a line for each snapshot, with extract's verdict, gcov's, and the rounds so far
judge() {
	local flag verdict

	for i in $(seq $snapshots); do
		flag=unflagged verdict=sound
		expect_exit 0 profbuf extract -o out "$shared/$1/$i.pbuf"
		[[ $(<stderr) != *consistent* ]] || flag=flagged
		annotate pbtest >listing
		if [ "$(marked never <listing)" != "0 0" ] ||
			grep -qE '(^ *|taken |returned )(-[0-9]|[0-9]{19})' listing; then
			verdict=torn
		fi
		echo "$flag $verdict $(marked churn <listing)"
	done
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
	judge voluntary >verdicts
	expect_equal "the number of sound snapshots" "$(grep -c '^unflagged sound' verdicts)" $snapshots
	[ "$(sort -u verdicts | wc -l)" -gt $((snapshots / 2)) ] || fail "the load did not run"
	expect_equal "consistent" "$(status_of voluntary .consistent)" true
}

test_full_preemption_tears_snapshots_and_flags_them() {
	judge full >verdicts
	expect_equal "the number of flagged snapshots" "$(grep -c ^flagged verdicts)" $snapshots
	expect_match verdicts torn
	expect_exit 3 extract full/1
	expect_equal "consistent" "$(status_of full .consistent)" false
}

run_tests "$@"
