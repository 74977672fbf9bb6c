#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How long each call takes, by return probes and by the timing hooks: times on one counted CPU,
# and counts on two.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
source "$root/selftests/programs/timers/lib.sh"

guest_run() {
	for action; do
		cat "/proc/pblatency/$action"
	done
}

# guest_load plain|timed: in place of the other build
guest_load() {
	[ ! -d /proc/pblatency ] || rmmod pblatency
	insmod "$1.ko"
}

guest_times() {
	guest_load plain
	profbuf start --latency varied --latency 'rec*se' --latency 'nap*' pblatency
	guest_run spread recursion naps
	keep probed
	profbuf stop
	guest_load timed
	profbuf reset
	guest_run spread recursion naps
	keep timed
	profbuf reset
	guest_run small_calls
	keep small_calls
	if uname -v | grep -q PREEMPT_RT; then
		guest_run softirq_naps
		keep softirq
	fi
	guest_load plain
	profbuf reset
	attempt with-stacks profbuf start --samples --waits --latency '*busy' --latency 'nap*' pblatency
	guest_run above_busy naps
	keep stacks
}

# guest_actors NAME: the calls of leaf() are being timed
guest_actors() {
	profbuf reset
	guest_run rename_often
	keep "$1-names"
	profbuf reset
	guest_run contexts
	keep "$1-contexts"
}

guest_lifetimes() {
	profbuf start --latency leaf --latency add_files --latency wait_inside \
		--latency forbidden pblatency
	guest_load plain
	profbuf mark first
	guest_run gather forbidden
	guest_load plain
	guest_run small_calls
	profbuf mark second
	keep lifetimes
}

guest_refusals() {
	attempt no-match profbuf start --latency leaf --latency 'nothing*' pblatency
	attempt slowly profbuf start --samples --latency leaf --latency 'nothing*' pblatency
	attempt forbidden profbuf start --latency forbidden pblatency
	attempt too-many profbuf start --latency '*' vmlinux
	attempt no-image profbuf start --latency leaf
	echo 0 >/sys/kernel/debug/kprobes/enabled
	attempt turned-off profbuf start --latency leaf pblatency
	echo 1 >/sys/kernel/debug/kprobes/enabled
	guest_run small_calls
	keep refused
	profbuf start --calls pblatency # so that there is something to report
	guest_run small_calls
	keep after-refusals
	profbuf stop
}

guest_callers() {
	profbuf reset
	echo start --calls --latency jumper --latency landing pblatency >/dev/profbuf
	guest_run tail_call
	keep "$1-callers"
	profbuf stop
}

# The threads that are inside when profbuf goes must still find their way back.
guest_few_calls() {
	profbuf start --latency wait_inside pblatency
	guest_run gather
	rmmod profbuf
	guest_run disperse
	insmod /lib/modules/profbuf.ko latency_calls=8
	profbuf start --latency wait_inside pblatency
	guest_run gather disperse
	keep missed
	rmmod profbuf
	insmod /lib/modules/profbuf.ko latency_calls=65535
	attempt too-large profbuf start --latency 'vfs_*' --latency 'tcp_*' vmlinux
}

guest_panic() {
	guest_load timed
	profbuf start --latency recurse pblatency
	guest_run recursion
	profbuf mark before
	guest_run recursion
	echo c >/proc/sysrq-trigger
}

in_guest() {
	[ ! -e panic ] || guest_panic
	if [ "$(nproc)" = 1 ]; then
		guest_times
		return
	fi
	guest_lifetimes
	guest_actors probed
	profbuf stop
	profbuf reset
	guest_refusals
	guest_callers probed
	profbuf start --latency proc_reg_read_iter --latency proc_reg_open vmlinux
	guest_run forbidden forbidden forbidden
	profbuf stop
	keep vmlinux
	guest_load timed
	guest_actors timed
	guest_callers timed
	guest_load plain
	guest_few_calls
}

setup() {
	local build

	for build in plain timed; do
		cp -r "$root/selftests/modules/pblatency" $build
	done
	make -s -C "$KDIR" M="$PWD/plain"
	profbuf build --timing -- make -s -C "$KDIR" M="$PWD/timed"
	for build in plain timed; do
		cp $build/pblatency.ko $build.ko
	done
	boot --icount --file plain.ko --file timed.ko
	boot --file plain.ko --file timed.ko
	touch panic
	boot --allow-bugs --append profbuf.dump_on_panic=1 --file timed.ko --file panic
}

# expect_us NAME KEY LEAST [MOST]: with no MOST, within 5% of LEAST
expect_us() {
	local ns

	ns=$(figure latency "$1" "$2")
	echo "$2 of $1 is $ns"
	((ns >= $3 * 950 && ns <= ${4-$3} * 1050)) || fail "that should be $3${4+ to $4} us"
}

# expect_tasks FUNCTION TASK=CALLS...: in the order of their names
expect_tasks() {
	expect_equal "the tasks that called $1" \
		"$(figure latency "$1" 'tasks[] | "\(.name)=\(.calls)"' | LC_ALL=C sort | xargs)" "${*:2}"
}

# expect_causes CAUSE=COUNT...: all the losses
expect_causes() {
	expect_equal "the losses" "$(jq -r '.losses[] | "\(.cause)=\(.count)"' report.json | xargs)" "$*"
}

test_percentiles_and_totals_are_within_5_percent() {
	local method

	for method in probed timed; do
		report "$shared/$method.pbuf"
		expect_figures latency varied calls=100 '"histogram" | map(.calls) | add=100'
		expect_us varied median_ns 200
		expect_us varied p99_ns 396
		expect_us varied total_ns 20200
		expect_causes
	done
}

test_a_recursion_is_in_the_total_once() {
	local method

	for method in probed timed; do
		report "$shared/$method.pbuf"
		expect_figures latency recurse calls=4
		expect_us recurse total_ns 4000
		expect_us recurse median_ns 2000
	done
}

# An interrupt adds to the time of running, and another task to that of waiting.
test_timing_tells_running_from_waiting() {
	report "$shared/timed.pbuf"
	expect_us nap running_ns 4000 8000
	expect_us nap waiting_ns 38000 55000
	expect_us naps running_ns 6000 12000
	expect_us naps waiting_ns 57000 80000
	expect_us naps self_running_ns 2000 3800
	expect_us naps self_waiting_ns 19000 35000
	expect_figures latency varied waiting_ns=0
	expect_figures functions naps total_ns="$(figure latency naps total_ns)"
}

if grep -qx CONFIG_PREEMPT_RT=y "$KDIR/.config"; then
	test_a_softirq_that_blocks_is_waiting_once() {
		report "$shared/softirq.pbuf"
		expect_us tasklet_naps waiting_ns 25000 35000
		expect_us tasklet_naps running_ns 0 2000
		expect_us above_softirq total_ns 25000 37000
	}
else
	leave_out "only PREEMPT_RT lets a softirq block" a_softirq_that_blocks_is_waiting_once
fi

test_a_probe_claims_only_what_it_measures() {
	report "$shared/probed.pbuf"
	expect_us naps total_ns 66000 90000
	expect_figures latency naps median_ns="$(figure latency naps total_ns)"
	expect_figures latency naps method='"probe"' cost_subtracted=false waiting_ns=null self_ns=null
	profbuf report "$shared/probed.pbuf" | grep "include the probes' own cost"
}

# The hooks of its callees take longer than chatter() does.
test_the_cost_of_the_hooks_is_subtracted() {
	local cost total

	report "$shared/small_calls.pbuf"
	cost=$(jq .hooks.cost_ns report.json) total=$(figure functions chatter total_ns)
	echo "the hooks took $cost ns, and chatter() $total"
	((cost > 200000 && total > 200000 - cost / 100 && total < 200000 + cost / 25))
	(($(figure latency leaf total_ns) < cost / 25))
	jq -e '.hooks.subtracted == "all"' report.json
	profbuf report "$shared/small_calls.pbuf" | grep "That has been subtracted"
}

test_calls_are_split_by_task_and_context() {
	local method

	for method in probed timed; do
		report "$shared/$method-contexts.pbuf"
		expect_tasks leaf "<interrupt>=1" "<softirq>=2" cat=4 kworker=3
		report --context softirq "$shared/$method-contexts.pbuf"
		expect_figures latency leaf calls=2
		report --task 'kworker*' "$shared/$method-contexts.pbuf"
		expect_figures latency leaf calls=3
	done
	expect_figures functions leaf calls=3 self_ns="$(figure latency leaf self_ns)"
}

test_too_many_names_lose_no_call() {
	local method

	for method in probed timed; do
		report "$shared/$method-names.pbuf"
		expect_figures latency leaf calls=1500
		jq -e '([.latency[].tasks[] | select(.name == "<task>").calls] | add) as $unnamed |
			$unnamed > 400 and $unnamed < 600 and
			[.losses[] | select(.cause == 19).count] == [$unnamed]' report.json
	done
}

test_awaited_modules_reloads_and_marks() {
	report "$shared/lifetimes.pbuf"
	expect_figures latency add_files calls=2
	expect_figures latency leaf calls=2002
	report --label first "$shared/lifetimes.pbuf"
	expect_figures latency leaf calls=1
	report --label second "$shared/lifetimes.pbuf"
	expect_figures latency leaf calls=2001
	expect_equal "what is on" "$(status_of lifetimes '.images[].on.latency')" true
}

test_a_crowd_of_sleepers_is_not_missed_and_a_forbidden_function_is_counted() {
	report "$shared/lifetimes.pbuf"
	expect_tasks wait_inside crowd=300
	expect_equal "the calls of forbidden()" "$(figure latency forbidden calls)" ""
	expect_causes 18=1
}

test_missed_calls_are_counted() {
	report "$shared/missed.pbuf"
	expect_figures latency wait_inside calls=8
	expect_causes 17=292
}

test_a_refused_request_says_why_and_changes_nothing() {
	grep "matches no function.*'nothing\*'" "$shared/no-match.txt"
	grep "refuses to probe.*'forbidden'" "$shared/forbidden.txt"
	grep "at most 1024 functions" "$shared/too-many.txt"
	grep "over a quarter of the memory" "$shared/too-large.txt"
	grep "write 1 to kprobes/enabled" "$shared/turned-off.txt"
	grep "needs the module" "$shared/no-image.txt"
	expect_equal "what is on" "$(status_of refused '[.images[].on[]] | any')" false
	report "$shared/after-refusals.pbuf"
	jq -e '.latency == [] and .losses == []' report.json
}

test_a_panic_has_the_latest_calls() {
	local calls='[.latency[] | select(.name == "recurse") | "\(.method)=\(.calls)"] | sort[]'

	report "$shared/console.log"
	expect_equal "the calls" "$(jq -r "$calls" report.json | xargs)" "probe=8 timing=8"
	report --label panic "$shared/console.log"
	expect_equal "the last calls" "$(jq -r "$calls" report.json | xargs)" "probe=4 timing=4"
}

test_built_in_functions_are_probed() {
	report "$shared/vmlinux.pbuf"
	expect_figures latency proc_reg_open image='"vmlinux"' calls=3
}

test_probes_leave_stacks_whole_or_are_refused() {
	if ! grep -q HAVE_KRETPROBE_FIND_RET_ADDR "$kernel_out/profbuf_features.h"; then
		grep "latency cannot be on with samples or waits" "$shared/with-stacks.txt"
		return
	fi
	profbuf export --format folded "$shared/stacks.pbuf" >running
	expect_match running 'seq_read_iter;run_action;above_busy;busy[; ]'
	profbuf export --format folded --waiting "$shared/stacks.pbuf" >waiting
	expect_match waiting 'seq_read_iter;run_action;naps;(nap;)?usleep'
}

# Before Linux 5.11, a module cannot find the return address that a probe has hidden.
if grep -qE 'HAVE_TASK_(KRETPROBES|RETHOOKS)' "$kernel_out/profbuf_features.h"; then
	test_probes_leave_callers_true() {
		local method

		for method in probed timed; do
			report "$shared/$method-callers.pbuf"
			expect_timed_callers jumper tail_call=1
			expect_timed_callers landing jumper=1
		done
	}
else
	leave_out "this kernel hides return addresses for good" probes_leave_callers_true
fi

run_tests "$@"
