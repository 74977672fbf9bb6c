#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Value profiles of a module, on two CPUs and under timer interrupts.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/programs/values/lib.sh
source "$root/selftests/programs/values/lib.sh"

guest_race() {
	taskset -c 0 sh -c 'echo 100000 >/proc/pbvalues' &
	taskset -c 1 sh -c 'echo 100000 >/proc/pbvalues'
	wait $!
}

# Each CPU has a task in run(), under the most preemption that the kernel has.
guest_preempted() {
	[ ! -e /sys/kernel/debug/sched/preempt ] || echo full >/sys/kernel/debug/sched/preempt
	profbuf reset
	insmod pbvalues.ko
	guest_race
	taskset -c 0 sh -c 'echo 4000000000 >/proc/pbvalues' &
	first=$!
	taskset -c 1 sh -c 'echo 4000000000 >/proc/pbvalues' &
	sleep 1
	keep preempted
	kill $first $!
	wait
}

guest_reset_under_load() {
	rm -f enough busy
	taskset -c 1 sh -c 'until [ -e enough ]; do echo 100000 >/proc/pbvalues; : >busy; done' &
	until [ -e busy ]; do usleep 1000; done
	taskset -c 0 profbuf reset
	touch enough
	wait $!
	rmmod pbvalues
}

in_guest() {
	guest_race
	keep loaded
	rmmod pbvalues
	insmod pbvalues.ko
	guest_race
	rmmod pbvalues
	keep reloaded
	insmod pbvalues.ko
	profbuf reset
	guest_race
	keep reset

	guest_reset_under_load
	keep busy

	profbuf reset
	insmod pbvalues.ko
	profbuf stream --to out/followed.pbuf &
	stream=$!
	until [ -s out/followed.pbuf ]; do usleep 1000; done
	guest_reset_under_load
	kill $stream
	wait $stream
	guest_preempted
}

# build_module OPTION...
build_module() {
	profbuf build "$@" -- make -s -C "$KDIR" M="$shared/module" modules
}

setup() {
	make -s -C "$root" O="$build" plugin
	cp -R "$root/selftests/modules/pbvalues" module
	expect_exit 0 build_module --pgo-generate
	expect_no_match stderr 'warning|profbuf:' -i
	boot --module module/pbvalues.ko --file module/pbvalues.ko
}

# calls_of FUNCTION: by the arc counters, which are GCC's own work
calls_of() {
	annotate pbvalues | awk -v name="$1" '$1 == "function" && $2 == name { print $4 }'
}

# expect_exact CAPTURE TICKS
expect_exact() {
	local rounds all

	extract "$1"
	rounds=$(calls_of task_site)
	all=$((rounds + $2))
	((rounds >= 200000)) || fail "only $rounds rounds"
	expect_equal "the task's site" "$(profile_of out task_site indirect_call)" \
		"$rounds 2 $(ident_of out shared) $((rounds * 3 / 4)) $(ident_of out task_only) $((rounds / 4))"
	expect_equal "the timer's site" "$(profile_of out timer_site indirect_call)" \
		"$2 2 $(ident_of out shared) $(($2 * 3 / 4)) $(ident_of out timer_only) $(($2 / 4))"
	expect_equal "the divisor and the size" "$(profile_of out compute topn)" \
		"$all 1 8 $all $all 1 8 $all"
	expect_equal "powers of two" "$(profile_of out compute pow2)" "0 $all"
	expect_equal "the average" "$(profile_of out compute average)" "$((8 * all)) $all"
	expect_equal "the quotients" "$(($(profile_of out compute interval | tr ' ' +)))" "$all"
	(($(profile_of out run time_profiler) < $(profile_of out compute time_profiler))) ||
		fail "run() did not come first"
	(($(profile_of out run time_profiler))) || fail "run() has no place in the time order"
}

test_each_call_counts_at_its_own_site() {
	expect_exact loaded 1000
}

test_profiles_outlive_the_module_and_add_up() {
	expect_exact reloaded 2000
}

test_a_reset_empties_the_lists() {
	expect_exact reset 1000
	expect_equal "init's place" "$(profile_of out pbvalues_init time_profiler)" 0
}

# A kernel that preempts anywhere cannot stop the module for its reset.
test_a_reset_under_load_loses_no_value() {
	local capture

	for capture in busy followed; do
		extract $capture
		expect_equal "the task's calls in $capture" \
			"$(profile_of out task_site indirect_call | cut -d ' ' -f 1)" "$(calls_of task_site)"
	done
}
! kernel_preempts ||
	leave_out "the kernel is preemptible" a_reset_under_load_loses_no_value

test_only_the_alignment_of_an_address_is_kept() {
	local bits

	extract loaded
	bits=$(profile_of out compute ior)
	((bits > 0 && bits < 8192 && (bits & -bits) == 16)) || fail "the bits are $bits"
}

test_the_profile_builds_a_module_that_needs_no_profbuf() {
	extract loaded
	KCFLAGS="-Werror -fdump-ipa-profile-optimized" expect_exit 0 build_module --pgo-use out
	expect_no_match stderr 'warning|profbuf:' -i
	expect_match "$shared"/module/pbvalues.c.*.profile 'Indirect call -> direct call.* => shared'
	nm "$shared/module/pbvalues.ko" >symbols
	expect_no_match symbols profbuf
}

test_a_preempted_profile_serves_the_compiler_and_not_gcov() {
	expect_exit 0 profbuf extract -o out "$shared/preempted.pbuf"
	expect_match stderr 'pbvalues.gcda is for -fprofile-use only.* task_site'
	expect_equal "copies of .gcno files" "$(find out -name '*.gcno')" ""
	KCFLAGS="-Werror -fdump-ipa-profile-optimized" expect_exit 0 build_module --pgo-use out
	expect_match "$shared"/module/pbvalues.c.*.profile 'Indirect call -> direct call.* => shared'
	expect_exit 3 profbuf report "$shared/preempted.pbuf"
}
kernel_has PREEMPT_DYNAMIC || kernel_preempts ||
	leave_out "the kernel is not preemptible" a_preempted_profile_serves_the_compiler_and_not_gcov

test_a_profile_of_another_folder_is_refused() {
	mkdir -p other/gcda/elsewhere
	expect_exit 2 build_module --pgo-use other
	expect_match stderr "has no profile of anything built in $shared/module"
}

run_tests "$@"
