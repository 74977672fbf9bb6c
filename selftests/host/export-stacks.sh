#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Whole stacks in each export, read by the tools that they are for. selftests/programs/stacks.c and
# export/growing.c list the stacks that the expected figures come from.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/export/lib.sh
. "$root/selftests/programs/export/lib.sh"

setup() {
	local kind

	build_generator stacks
	build_generator export/growing
	for kind in plain hostile timed; do
		./stacks "$kind" >"./$kind"
	done
	MARK=first ./growing 1 1 10 a=10 >mixed
}

# load CAPTURE [OPTION...]: its report and exports
load() {
	profbuf report --json "${@:2}" "$shared/$1" >report.json
	export_all "${@:2}" "$shared/$1"
}

# expect_inclusive FIELD COMMAND...: the command prints the report's figure for each function
expect_inclusive() {
	reported functions "inclusive.$1" >expected
	[ -s expected ] || fail "the report has no $1"
	"${@:2}" | sed '/ <in /d' | diff expected -
}

joined() {
	"$@" | paste -sd ,
}

test_pprof_has_the_cumulative_figures() {
	load plain --strict
	expect_inclusive samples pprof_cumulative samples
	expect_match expected '^1400 drv_write$'
	expect_match expected '^400 drv_walk$'
	expect_inclusive cpu_ns pprof_cumulative cpu
	expect_inclusive blocked_ns pprof_cumulative blocked_time
	expect_inclusive runnable_ns pprof_cumulative runnable_time
	expect_totals calls calls
	load timed --strict
	expect_inclusive timed_ns pprof_cumulative self_time
}

test_labels_choose_what_the_options_choose() {
	local choice

	export_all "$shared/plain"
	for choice in task=dd context=softirq interval=before interval=after; do
		profbuf report --json "--${choice/interval/label}" "$shared/plain" >report.json
		expect_inclusive cpu_ns pprof_cumulative cpu -tagfocus="$choice"
	done
	expect_inclusive blocked_ns pprof_cumulative blocked_time -tagfocus=interval=after
	reported functions calls | diff - <(pprof_flat calls -tagfocus=interval=after)
}

test_a_sample_counts_once_with_or_without_its_stack() {
	load mixed
	expect_equal "flat" "$(joined pprof_flat samples)" "30 drv_write,40 memcpy"
	expect_equal "cumulative" "$(joined pprof_cumulative samples)" "40 memcpy,60 vfs_write,70 drv_write"
	expect_equal "the interval's" "$(joined pprof_flat samples -tagfocus=interval=first)" "3 drv_write,4 memcpy"
	expect_equal "the rest" "$(joined pprof_flat samples -tagignore=interval=first)" "27 drv_write,36 memcpy"
	expect_totals samples samples Samples
	expect_equal "callgrind's" "$(joined callgrind_flat Samples --inclusive=yes)" \
		"10 <no stack>,40 memcpy,60 <in task dd>,70 drv_write,70 vfs_write"
	expect_equal "its calls" "$(joined callgrind_flat Calls --inclusive=yes)" \
		"60 <no stack>,60 drv_write,60 vfs_write"
	profbuf export --format folded "$shared/mixed" | diff - <(printf '%s\n' \
		'<no stack>;drv_write 10000000' 'dd;vfs_write;drv_write 20000000' \
		'dd;vfs_write;drv_write;memcpy 40000000')
}

test_callgrind_has_measured_inclusive_costs() {
	load plain --strict
	expect_inclusive samples callgrind_flat Samples --inclusive=yes
	expect_inclusive blocked_ns callgrind_flat Blocked --inclusive=yes
	expect_inclusive runnable_ns callgrind_flat Runnable --inclusive=yes
	expect_match as.callgrind '^totals: 2500 1000000000 250000000 13500$'

	# An estimate from these counts would give drv_read 50 of drv_alloc's 650 samples.
	callgrind_annotate --auto=no --show=Samples --show-percs=no --tree=caller as.callgrind >tree
	expect_match tree '^ *200 +< .*:drv_read \(500x\)'
	expect_match tree '^ *450 +< .*:drv_write \(6,000x\)'
	expect_match tree '^ *750 +< .*:drv_write \(1x\)'

	load timed --strict
	expect_inclusive timed_ns callgrind_flat Time --inclusive=yes
	load plain --task cat
	expect_inclusive samples callgrind_flat Samples --inclusive=yes
}

# The stacks of ./as.json that have FIELD, as folded lines.
fold_json() {
	jq -r --arg field "$1" '.frames as $all |
		def names: if .parent then ($all[.parent] | names) else [.task] end + [.function];
		.frames[] | select(.[$field] > 0) | "\(names | join(";")) \(.[$field])"' as.json | sort
}

test_folded_stacks_equal_the_frames_of_json() {
	load plain
	profbuf export --format folded "$shared/plain" | sort >cpu
	expect_match cpu '^dd;ksys_write;vfs_write;drv_write;memcpy 750000000$'
	expect_match cpu '^<softirq>;run_timer_softirq;drv_timer 200000000$'
	fold_json cpu_ns | diff - cpu

	profbuf export --format folded --waiting "$shared/plain" >waiting
	expect_match waiting '^dd;.*;mutex_lock;schedule;<blocked> 600000000$'
	fold_json blocked_ns | diff - <(sed -n 's/;<blocked>//p' waiting | sort)
	fold_json runnable_ns | diff - <(sed -n 's/;<runnable>//p' waiting | sort)
	profbuf export --format folded "$shared/timed" | sort | diff cpu -
}

test_names_cannot_change_a_folded_line() {
	local kind

	# These are the rules by which flamegraph.pl finds the frames, the count and a second count.
	for kind in plain hostile; do
		profbuf export --format folded -o "$kind.txt" "$shared/$kind"
		perl -CSD -ne '($stack, $count) = /^(.*)\s+?(\d+)$/ or die;
			$stack =~ /\s\d+(\.\d*)?(;|$)/ and die; print $stack =~ tr/;//, " $count\n"' "$kind.txt" |
			sort >"$kind"
	done
	diff plain hostile
	grep -F ';a\x3bb c\x0a\x1b[2J\xff\&amp\x3b 100000000' hostile.txt
	expect_no_match hostile.txt '[[:cntrl:]]'
	export_all "$shared/hostile"
	pprof -tags >tags
	grep -F '<b>c;t" \x0a1' tags
	callgrind_flat Samples --inclusive=yes | grep -Fx '900 <in task <b>c;t" \x0a1>'
}

test_folding_needs_time_of_that_kind() {
	expect_exit 1 profbuf export --format folded --waiting "$shared/timed"
	expect_match stderr 'no waiting to export'
	expect_exit 1 profbuf export --format folded "$root/selftests/captures/v1-sieve.pbuf"
	expect_match stderr 'no running time to export'
	expect_exit 2 profbuf export --format callgrind --waiting "$shared/plain"
}

run_tests "$@"
