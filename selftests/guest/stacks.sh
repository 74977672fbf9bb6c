#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stacks of samples and of waits. The guest's clock counts instructions, so the host's load has no
# effect on them.

# shellcheck source=selftests/modules/shares.sh
source "$(dirname "$0")/../modules/shares.sh"

# guest_begin OPTION...: a new recording
guest_begin() {
	profbuf stop
	profbuf reset
	profbuf start "$@"
}

guest_hang() {
	sh -c 'echo 1 hang >/proc/pbshares' &
	hung="$hung $!"
}

guest_release() {
	# shellcheck disable=SC2086 # they are words
	kill -9 $hung
	wait
	cat /proc/pbshares >/dev/null
	hung=
}

# So many stacks are waiting that a drain nearly fills the table as it counts them.
guest_idle_after_a_read() {
	guest_begin --waits vmlinux
	mkfifo /tmp/never
	for number in $(seq 1200); do
		(printf 't%s' "$number" >/proc/self/comm && read -r _ </tmp/never) &
		hung="$hung $!"
	done
	sleep 1
	cat /dev/profbuf >/dev/null
	sleep 1
	for _ in before after; do
		awk '$1 == "cpu" { print $4 }' /proc/stat
		sleep 1
	done >out/system-ticks
	guest_release
}

in_guest() {
	guest_begin --samples --rate 9973 --waits pbshares
	insmod pbshares.ko
	keep init

	profbuf reset
	guest_steps shares 40 own_code copy kernel_callee long_path short_path nap contend give_way
	profbuf reset
	guest_steps contexts 40 raise_tasklet interrupt own_code
	profbuf reset
	guest_steps timer 20 await_timer
	profbuf reset
	guest_steps awkward 30 take_faults too_deep
	profbuf reset
	guest_steps decoy 20 decoy

	profbuf reset
	profbuf stream --to out/stream.pbuf --interval 20ms &
	echo 20 own_code >/proc/pbshares
	profbuf mark first
	echo 20 nap long_path >/proc/pbshares
	profbuf mark second
	guest_steps marked 1 short_path
	kill $!
	wait

	guest_begin --calls --samples --rate 9973 pbshares
	guest_steps hooked 40 many_calls own_code

	profbuf stop
	guest_hang
	sleep 1
	guest_begin --waits pbshares
	sleep 2
	keep hung
	profbuf reset
	sleep 3
	profbuf stop
	sleep 1
	keep still_hung
	guest_release

	guest_begin --samples --rate 9973 --waits vmlinux
	sleep 0.2
	guest_steps kernel 20 own_code kernel_callee nap
	guest_idle_after_a_read
	profbuf stop

	rmmod profbuf
	insmod /lib/modules/profbuf.ko stack_bytes=65536 waiters=2
	guest_begin --samples --rate 9973 --waits pbshares
	guest_steps crowded 4000 new_stacks
	guest_begin --waits pbshares
	for _ in $(seq 20); do guest_hang; done
	sleep 1
	guest_release
	rmmod pbshares
	keep unloaded
}

setup() {
	boot --icount --file "$pbshares"
}

test_each_share_is_within_three_points() {
	report_on shares
	expect_true_shares shares
	# Now and then a tick lands in the kernel's entry code, which no unwinder can follow.
	expect_true 'lost(15) * 100 < .stacks.totals.samples and lost(16) == 0'
}

test_time_is_running_blocked_or_runnable() {
	report_on shares
	expect_true 'inclusive("own_code") | .cpu_ns > 0.97 * time'
	expect_true 'inclusive("nap") | .blocked_ns > 0.97 * time and .sleeps == 40'
	expect_true 'inclusive("give_way") | .runnable_ns > 0.97 * time and .blocked_ns == 0'
	expect_true 'inclusive("contend") | .blocked_ns > 0.97 * time'
	expect_true 'any(.stacks.paths[]; .sleeps == 40 and
		(.functions | join(" ") | test("contend .*mutex")))'
}

test_callees_in_the_kernel_count_for_their_caller() {
	report_on shares
	expect_true 'inclusive("vsnprintf").samples > 0.95 * inclusive("kernel_callee").samples'
	expect_true '.functions[] | select(.name == "kernel_callee") | .samples < 0.05 * .inclusive.samples'
	expect_true 'inclusive("vfs_write").samples >= inclusive("take_steps").samples'
}

test_tasks_are_told_apart_and_their_numbers_dropped() {
	report_on shares --task kworker
	expect_true 'inclusive("hold_mutex").sleeps == 40 and inclusive("own_code") == {}'
	# It sleeps for want of work, which is no waiting.
	report_on shares --task rival
	expect_true '.stacks.totals | .samples > 100 and .blocked_ns == 0'
}

# expect_context CONTEXT STEP FUNCTION: that has the step's time, and the task does not
expect_context() {
	local truth

	truth=$(awk -v step="$2" '$1 == step { print $2 }' "$shared/contexts.truth")
	report_on contexts --context "$1"
	expect_near "the share of $3" "$(query "inclusive(\"$3\").cpu_ns * 100 / $truth")" 100 10
	expect_true 'inclusive("take_steps") == {}'
	report_on contexts --context task
	expect_true "(inclusive(\"$2\").cpu_ns // 0) < 0.1 * $truth"
}

test_a_softirq_is_no_part_of_the_task_that_it_runs_on() {
	expect_context softirq raise_tasklet in_tasklet
	report_on timer --context softirq
	expect_true 'inclusive("in_timer").samples > 20 and inclusive("await_timer") == {}'
}

test_an_interrupt_handler_gets_its_own_ticks() {
	expect_context interrupt interrupt in_handler
}

test_a_stack_goes_on_through_a_page_fault() {
	report_on awkward
	expect_true 'inclusive("handle_mm_fault").samples > 0.3 * inclusive("take_faults").samples'
	expect_true 'inclusive("take_faults").samples > 30'
}

test_a_stack_that_is_too_deep_keeps_its_inner_frames() {
	report_on awkward
	expect_true 'inclusive("shared").samples > 50 and lost(15) >= inclusive("shared").samples'
	expect_true 'inclusive("<unknown>").samples >= inclusive("shared").samples'
}

# Without ORC, the unwinder tries such words. To read what one points to could upset a device.
test_only_code_is_read_for_a_caller() {
	report_on decoy
	expect_true 'inclusive("decoy").samples > 50'
	expect_true 'all(.stacks.paths[].functions | join(" "); test("unknown.*decoy") | not)'
}

# ftrace's trampoline is in no image, so all that is sent of it is that it is unknown.
test_a_stack_goes_on_through_ftrace() {
	report_on hooked
	expect_true_shares hooked
	expect_true 'all(.functions[].name; test("ffff") | not)'
}

test_init_and_unloaded_code_keep_their_names() {
	report_on init
	expect_true 'inclusive("do_one_initcall").blocked_ns > 2.9e6 and inclusive("nap").sleeps == 1'
	expect_exit 0 profbuf report --json "$shared/unloaded.pbuf"
	mv stdout report.json
	expect_true 'inclusive("hang").sleeps > 0'
}

test_intervals_divide_the_stacks() {
	report_on marked --label first
	expect_true 'inclusive("own_code").samples > 50 and inclusive("nap") == {}'
	report_on marked --label second
	expect_true 'inclusive("nap").sleeps == 20 and inclusive("own_code") == {}'
	report_on marked
	expect_true_shares marked
}

test_a_stream_has_the_same_stacks() {
	report_on marked
	query 'inclusive("take_steps")' >direct
	report_on stream
	expect_equal "the stream's figures" "$(query 'inclusive("take_steps")')" "$(cat direct)"
}

test_a_wait_counts_from_the_start_or_a_reset_until_the_stop() {
	report_on hung
	expect_near "the wait" "$(query 'inclusive("hang").blocked_ns')" 2e9 2e8
	report_on still_hung
	expect_near "the wait" "$(query 'inclusive("hang").blocked_ns')" 3e9 2e8
}

test_vmlinux_can_be_chosen() {
	report_on kernel
	expect_true 'inclusive("vsnprintf").samples > 50 and inclusive("do_idle") == {}'
	expect_true 'inclusive("do_nanosleep").blocked_ns > 1.9e8'
	expect_true_shares kernel
}

test_a_drain_does_not_ask_for_the_next() {
	expect_near "the kernel's ticks in an idle second" "$(tac "$shared/system-ticks" | paste -sd - | bc)" 0 10
}

test_a_full_store_loses_detail_and_no_time() {
	report_on crowded
	expect_true 'lost(16) > 500'
	expect_near "the share" \
		"$(query "(.stacks.totals | time) * 100 / $(cut -d ' ' -f 2 "$shared/crowded.truth")")" 100 3
}

test_waits_that_find_no_room_are_counted() {
	expect_exit 3 profbuf report --json --strict "$shared/unloaded.pbuf"
	mv stdout report.json
	expect_true 'lost(14) > 0 and lost(14) + inclusive("hang").sleeps >= 20'
}

if grep -qx CONFIG_KASAN=y "$KDIR/.config"; then
	leave_out "this kernel's checks take much of the time that is measured" \
		a_full_store_loses_detail_and_no_time a_softirq_is_no_part_of_the_task_that_it_runs_on \
		an_interrupt_handler_gets_its_own_ticks time_is_running_blocked_or_runnable
fi
if grep -qx CONFIG_UNWINDER_FRAME_POINTER=y "$KDIR/.config"; then
	leave_out "frame pointers skip a caller in ftrace's entry code" a_stack_goes_on_through_ftrace
fi

run_tests "$@"
