#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the tool makes of LATENCY records. selftests/programs/latency.c lists their figures.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/export/lib.sh
. "$root/selftests/programs/export/lib.sh"

setup() {
	build_generator latency
	./latency 1 >one.pbuf
}

# expect_latency METHOD FIELDS VALUES: in ./stdout
expect_latency() {
	expect_equal "$2 by the $1" \
		"$(jq -c --arg method "$1" ".latency[] | select(.method == \$method) | [$2]" stdout)" "[$3]"
}

# It is from pblatency.ko in a guest, with samples, waits and one probe.
test_a_stored_capture_still_opens() {
	expect_exit 0 profbuf report --strict --json "$root/selftests/captures/v1-stacks.pbuf"
	expect_latency probe .name,.calls,.median_ns '"varied",100,200704'
	expect_equal "the stacks" "$(jq -c '.stacks.totals | [.samples, .blocked_ns, .runnable_ns]' stdout)" \
		"[67,60196628,4448]"
}

test_percentiles_are_the_middles_of_their_buckets() {
	expect_exit 0 profbuf report --strict --json "$shared/one.pbuf"
	expect_latency probe .calls,.total_ns,.median_ns,.p99_ns 100,2539000,9984,999424
	expect_latency probe '.histogram[0][]' 992,1024,49
	expect_latency probe .running_ns,.waiting_ns,.self_ns null,null,null
	expect_latency timing .running_ns,.waiting_ns,.self_running_ns,.self_waiting_ns \
		1339000,1200000,969500,300000
}

test_a_choice_of_tasks_or_contexts_narrows_every_figure() {
	expect_exit 0 profbuf report --json --task dd "$shared/one.pbuf"
	expect_latency probe .calls,.total_ns,.p99_ns 49,49000,1008
	expect_equal "the timed calls" "$(jq -c '.functions[0] | [.calls, .self_ns]' stdout)" "[49,24500]"
	expect_exit 0 profbuf report --json --context task "$shared/one.pbuf"
	expect_latency timing .calls,.median_ns,.waiting_ns 51,1008,1200000
}

test_the_report_and_the_page_have_both_tables_and_keep_names_as_text() {
	expect_exit 0 profbuf report "$shared/one.pbuf"
	expect_match stdout '^Latency of probed functions'
	expect_match stdout '100 +2.54 ms +1.34 ms +1.20 ms +9.98 us +999 us +drv_read'
	expect_match stdout 'in +<b>\\x1b\[2J$'
	expect_exit 0 profbuf report --html -o page.html "$shared/one.pbuf"
	expect_match page.html 'Latency of timed functions'
	expect_match page.html '&#60;b&#62;\\x1b\[2J'
	expect_no_match page.html '<b>.x1b'
}

test_a_malformed_record_is_named_and_the_rest_is_used() {
	local flaw

	for flaw in bucket cut; do
		"$shared/latency" 1 $flaw >flawed.pbuf
		expect_exit 3 profbuf report --json flawed.pbuf
		expect_match stderr 'driver: a malformed record of latency is left out'
		expect_equal "the methods" "$(jq -r '.latency[].method' stdout)" timing
	done
}

test_an_unknown_method_is_skipped() {
	"$shared/latency" 1 method >later.pbuf
	expect_exit 0 profbuf report --json later.pbuf
	expect_equal "the methods" "$(jq -r '.latency[].method' stdout)" timing
}

test_probes_alone_give_no_empty_profile() {
	expect_exit 1 profbuf export --format pprof -o as.pprof "$shared/one.pbuf"
	expect_match stderr 'pprof has no place for the figures of --latency; use --format json'
	expect_exit 0 profbuf export --format json "$shared/one.pbuf"
	expect_latency probe .calls 100
	expect_exit 1 profbuf extract -o out "$shared/one.pbuf"
	expect_match stderr 'holds no counters, calls or samples'
}

test_an_increment_has_the_new_calls_of_a_task() {
	local snapshot

	for snapshot in 1 3; do
		"$shared/latency" $snapshot >board.pbuf
		rm -f as.pprof
		expect_exit 0 profbuf export --since state --task dd --format pprof -o as.pprof board.pbuf
	done
	expect_equal "the calls" "$(pprof_flat calls)" "98 drv_read"
	profbuf export --since state --task dd --format callgrind -o nothing board.pbuf
	expect_no_match nothing drv_read
}

run_tests "$@"
