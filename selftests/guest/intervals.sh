#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Marks, "profbuf run", and coverage for each label.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# guest_ramp N: interval i makes i calls
guest_ramp() {
	for i in $(seq "$1"); do
		act calls "$i"
		echo "mark t$i" >/dev/profbuf
	done
}

# guest_ramp_under_load NAME N: the other CPU calls too, and out/NAME.calls counts all calls
guest_ramp_under_load() {
	rm -f enough busy
	# shellcheck disable=SC2016 # for the inner shell
	taskset -c 1 sh -ec 'calls=$1
		until [ -e enough ]; do
			echo calls 1000 >/proc/pbtest
			calls=$((calls + 1000))
			: >busy
		done
		echo $calls' - $(($2 * ($2 + 1) / 2)) >"out/$1.calls" &
	until [ -e busy ]; do usleep 1000; done
	guest_ramp "$2"
	touch enough
	wait $!
	profbuf mark rest
	keep "$1"
}

guest_runs() {
	profbuf run --label 'a b' -- sh -c 'echo calls 1 >/proc/pbtest'
	act calls 1000
	profbuf run --label a/b -- sh -c 'echo calls 2 >/proc/pbtest'
	profbuf run --label a_b -- sh -c 'echo calls 4 >/proc/pbtest'
	profbuf run --label a_b_2 -- sh -c 'echo calls 8 >/proc/pbtest'
	profbuf run --label ../../up -- sh -c 'echo calls 16 >/proc/pbtest'
	profbuf run --label "$(printf '\033[2J\377')" -- sh -c 'echo calls 32 >/proc/pbtest'
	attempt failing profbuf run -l a_b sh -c 'echo calls 64 >/proc/pbtest; exit 7'
	attempt missing profbuf run /no/such-program
	attempt too_long profbuf run --label "$(printf %0256d 0)" touch out/ran

	profbuf run --label killed -- sh -c 'echo calls 128 >/proc/pbtest; : >up; exec sleep 300' &
	until [ -e up ]; do usleep 1000; done
	kill $!
	attempt killed wait $!

	profbuf mark "$(printf %0255d 0)"
	act calls 256
	keep runs
	profbuf status >out/runs.txt
}

guest_listened() {
	for name in first second; do
		profbuf stream --to "out/$name.pbuf" &
		listeners="${listeners-} $!"
		until [ -s "out/$name.pbuf" ]; do usleep 1000; done
	done
	guest_ramp_under_load listened 100
	for listener in $listeners; do
		kill "$listener"
		wait "$listener"
	done
}

in_guest() {
	taskset -p 1 $$ >/dev/null
	profbuf start --calls pbtest
	profbuf reset
	keep unmarked

	# On a busy host, stopping two emulated CPUs takes far longer than stopping one.
	echo 0 >/sys/devices/system/cpu/cpu1/online
	guest_ramp 1000
	keep ramp
	profbuf reset
	guest_runs
	echo 1 >/sys/devices/system/cpu/cpu1/online

	profbuf reset
	guest_ramp_under_load loaded 1000
	profbuf reset
	guest_listened
	profbuf reset
	echo 4096 >/sys/module/profbuf/parameters/interval_bytes
	guest_ramp_under_load folded 60
}

setup() {
	boot --cpus 2 --module "$pbtest_coverage/pbtest.ko"
}

# Each folder in ./out, with gcov's count of pbtest_target() there
hits_by_folder() {
	find out -name pbtest.gcda -exec gcov --json-format --stdout {} + | jq -r '
		(.data_file | split("/")[1]) + " " +
		(.files[].functions[] | select(.name == "pbtest_target").execution_count | tostring)' |
		sort -V
}

# expect_total CAPTURE RUN: the totals hold the calls that the guest counted
expect_total() {
	extract "$1"
	expect_hits target "$(cat "$shared/$2.calls")"
	expect_calls pbtest_target "$(cat "$shared/$2.calls")"
}

# expect_sum CAPTURE RUN: and so do the intervals together
expect_sum() {
	expect_total "$@"
	extract "$1" --split
	expect_equal "the sum of the intervals" "$(hits_by_folder | awk '{ n += $2 } END { print n }')" \
		"$(cat "$shared/$2.calls")"
}

test_interval_i_shows_i_calls() {
	extract ramp --split
	diff <(hits_by_folder) <(seq 1000 | sed 's/.*/t& &/')
	mv out split
	for i in 1 500 1000; do
		extract ramp --label "t$i"
		expect_calls pbtest_target "$i"
		diff -r -x label -x .profbuf-files out "split/t$i"
	done
	extract ramp --label t3 --label t4
	expect_hits target 7
	extract ramp
	expect_hits target 500500
}

test_intervals_sum_to_the_total_under_load() {
	[ "$(cat "$shared/loaded.calls")" -gt 501500 ] || fail "the other CPU did not run"
	expect_sum loaded loaded
}

test_two_listeners_each_get_everything() {
	for capture in listened first second; do
		expect_sum $capture listened
	done
	cat "$shared"/{first,second,listened}.pbuf >"$shared/all.pbuf"
	expect_sum all listened
}

test_totals_hold_past_the_budget() {
	local folded

	folded=$(status_of folded .intervals.folded)
	[ "$folded" -gt 0 ]
	expect_equal "closed intervals" "$(status_of folded .intervals.closed)" 61
	expect_total folded folded

	expect_exit 3 extract folded --split
	expect_match stderr "warning: .* $folded of intervals 1 to $folded were folded.*interval_bytes"
	expect_equal "the number of folders" "$(hits_by_folder | wc -l)" $((61 - folded))
	expect_exit 1 extract folded --label t1
	expect_match stderr "labels are lost"
	expect_equal "inspect's count" \
		"$(profbuf inspect --json "$shared/folded.pbuf" | jq '.recordings[0].folded')" "$folded"
}

test_labels_become_distinct_names_inside_the_folder() {
	extract runs --split
	diff <(hits_by_folder | sort) <(sort <<-EOF
		$(printf %0200d 0) 0
		______up 16
		__2J_ 32
		a_b 68
		a_b_2 8
		a_b_3 1
		a_b_4 2
		killed 128
		such_program 0
		unlabelled 1000
	EOF
	)
	expect_equal "the label of a_b_4" "$(cat out/a_b_4/label)" a/b
	expect_equal "what was written" "$(ls)" out

	lcov -q -c -d out/______up -t ______up -o up.info 2>lcov.errors
	expect_no_match lcov.errors WARNING
	expect_match up.info '^TN:______up$'
	expect_match up.info '^(FNDA:|FNA:[0-9]+,)16,pbtest_target$'
}

test_split_replaces_only_its_own_folders() {
	extract runs --split
	touch out/killed/notes
	extract ramp --split --label t7
	expect_equal "the folders" "$(echo out/* out/killed/*)" "out/killed out/t7 out/killed/notes"
	extract ramp
	[ ! -e out/t7 ]

	expect_exit 1 extract unmarked --split
	expect_match stderr "no interval.*profbuf mark"
	expect_exit 2 extract ramp --split --in-place
	expect_hits target 500500
}

test_run_passes_on_the_status() {
	expect_match "$shared/failing.txt" '^status 7$'
	expect_match "$shared/missing.txt" '^status 127$'
	expect_match "$shared/killed.txt" '^status 143$'
	expect_match "$shared/too_long.txt" 'at most 255 bytes'
	[ ! -e "$shared/ran" ]
}

test_status_and_inspect_list_intervals() {
	expect_match "$shared/runs.txt" '^intervals  19 closed$'
	expect_exit 0 profbuf inspect "$shared/runs.pbuf"
	expect_match stdout "^  interval 2 'a b': closed, complete$"
	expect_match stdout "^  interval 12 '.x1b.2J.xff'"
	expect_exit 0 profbuf inspect --json --label a_b "$shared/runs.pbuf"
	expect_equal "a_b" "$(jq -c '[.intervals[].number]' stdout)" '[6,14]'
}

run_tests "$@"
