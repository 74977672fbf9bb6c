#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A module that GCC instruments without the plugin. Under load, a function shows only
# counts that are proven whole, and is named if it lacks any.

reads=20

# shellcheck source=selftests/modules/busy.sh
source "$(dirname "$0")/../modules/busy.sh"

# The load never leaves run_churn(), and does not call pbtest_target().
guest_load() {
	guest_start_churn
	for job in $jobs; do
		until [ "$(readlink "/proc/$job/fd/1")" = /proc/pbtest ]; do usleep 10000; done
	done
	usleep 200000
}

guest_marks_and_a_reset() {
	profbuf mark busy
	guest_end_load
	profbuf mark ended
	act churn 3
	profbuf mark quiet
	keep ended

	guest_load
	profbuf reset
	guest_end_load
	cat /dev/profbuf >/dev/null
	act churn 4
	keep reset
}

# Tasks that wait for a CPU then have return addresses that are not on their stacks.
guest_probed_load() {
	attempt probe profbuf start --latency '*churn' pbtest
	guest_load
	keep probed
	guest_end_load
}

# Only a stream's update reads the counters before the panic.
guest_stream_and_panic() {
	profbuf reset
	act calls 11
	profbuf stream --to stream.pbuf &
	until [ -s stream.pbuf ]; do usleep 10000; done
	kill -9 $!
	act panic 5
}

in_guest() {
	[ ! -e /sys/kernel/debug/sched/preempt ] || echo full >/sys/kernel/debug/sched/preempt
	[ -e links.tar ] || guest_stream_and_panic
	act calls 1000
	act churn 5
	keep idle
	guest_load
	act calls 7
	guest_snapshots
	guest_marks_and_a_reset
	guest_probed_load
}

setup() {
	cp -R "$root/selftests/modules/pbtest" module
	XDG_CACHE_HOME=$PWD/cache PROFBUF_PLUGINS=$PWD/cache expect_exit 0 \
		profbuf build --coverage -- make -s -C "$KDIR" M="$PWD/module" HOSTCXX=absent modules
	mv stderr build.log
	boot --allow-bugs --append profbuf.dump_on_panic=1 --module module/pbtest.ko
	mv console.log panic.log
	make_links
	boot --cpus 2 --module module/pbtest.ko --file links.tar
}

# expect_held CAPTURE [OPTION...]: the busy functions are named, and no other
expect_held() {
	expect_exit 3 profbuf extract -o out "${@:2}" "$shared/$1.pbuf"
	expect_match stderr 'pbtest.gcda: only the last proven counts of .*\brun_churn\b'
	expect_no_match stderr 'pbtest_init|run_timer'
}

expect_nothing_false() {
	annotate pbtest >listing
	expect_equal "the lines that never run" "$(marked never <listing)" "0 0"
	expect_no_match listing '(^ *|taken )(-[0-9]|[0-9]{19})'
}

test_the_build_says_so_in_one_line() {
	grep profbuf: "$shared/build.log" >said
	expect_equal "what it says" "$(<said)" \
		"profbuf: counts will be held back while a task may be in their function, for lack of the GCC plugin: there is no absent to build it with; install g++"
}

test_an_idle_module_gives_all_its_counts() {
	extract idle
	expect_hits target 1000
	expect_hits churn 5
	expect_hits init 1
}

test_no_read_under_load_shows_a_false_count() {
	for i in $(seq "$reads"); do
		if preempts; then
			expect_held "snapshots/$i"
		else
			extract "snapshots/$i"
		fi
		expect_nothing_false
	done
}

# "profbuf vm" has also checked that the kernel's unwinder gave no warning.
if kernel_has KRETPROBE_ON_RETHOOK; then
	test_return_probes_hide_no_busy_function() {
		expect_match "$shared/probe.txt" '^status 0$'
		expect_held probed
		expect_nothing_false
	}
else
	leave_out "this kernel's return probes are not rethooks" return_probes_hide_no_busy_function
fi

test_all_counts_arrive_once_the_load_ends() {
	extract ended
	expect_nothing_false
	expect_hits target 1007
	(($(marked churn <listing) > 8)) || fail "the load did not run"
	extract ended --label quiet
	expect_hits churn 3
}

test_a_panic_gives_the_last_proven_counts() {
	expect_exit 3 profbuf extract -o out "$shared/panic.log"
	expect_match stderr 'only the last proven counts of .*\brun_panic\b'
	expect_hits target 11
}

preempts() {
	kernel_has PREEMPT_DYNAMIC || kernel_preempts
}

test_report_check_and_status_agree_with_extract() {
	for command in report check; do
		expect_exit 3 profbuf $command "$shared/snapshots/1.pbuf"
		expect_match stderr 'only the last proven counts of .*\brun_churn\b'
	done
	expect_equal "consistent" "$(status_of idle .consistent)" false
}

test_counts_held_at_a_mark_stay_out_of_the_next_interval() {
	expect_held ended --label busy
	expect_nothing_false
	expect_held ended --label ended
	expect_equal "rounds of run_churn()" "$(annotate pbtest | marked rounds)" 0
}

test_counts_held_at_a_reset_stay_out_of_the_recording() {
	expect_held reset
	expect_nothing_false
	expect_equal "rounds of run_churn()" "$(marked rounds <listing)" 4
}

preempts || leave_out "the kernel is not preemptible" report_check_and_status_agree_with_extract \
	counts_held_at_a_mark_stay_out_of_the_next_interval counts_held_at_a_reset_stay_out_of_the_recording

# Only x86's code shows which functions were inlined where a task is.
test_a_function_that_no_task_is_in_keeps_counting() {
	profbuf extract -o out "$shared/snapshots/1.pbuf" 2>stderr || [ $? = 3 ]
	expect_hits target 1007
	expect_no_match stderr 'pbtest_target|run_calls'
}
kernel_has X86 ||
	leave_out "the kernel is not for x86" a_function_that_no_task_is_in_keeps_counting

run_tests "$@"
