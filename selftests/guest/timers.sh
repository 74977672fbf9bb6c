#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Timed functions and scopes in a module: times on one counted CPU, and the rest on two.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
source "$root/selftests/programs/timers/lib.sh"

# build_pbtime FOLDER OPTION...
build_pbtime() {
	cp -r "$root/selftests/modules/pbtime" "$1"
	profbuf build "${@:2}" -- make -s -C "$KDIR" M="$PWD/$1" 2>&1 | tee "$1.log"
}

guest_do() {
	for action; do
		cat "/proc/pbtime/$action" >"out/$action.answer"
	done
}

# guest_alone ACTION: a recording of just that
guest_alone() {
	profbuf reset
	guest_do forget "$1"
	keep "$1"
}

guest_two_cpus() {
	guest_do ticking
	taskset -c 0 cat /proc/pbtime/hammer >/dev/null &
	taskset -c 1 cat /proc/pbtime/hammer >/dev/null &
	for _ in 1 2 3; do
		cat /dev/profbuf >/dev/null
	done
	wait
	guest_do scopes
	keep hammer
}

guest_lifetimes() {
	profbuf reset
	guest_do scopes
	profbuf mark one
	guest_do callbacks scopes
	cp out/scopes.answer out/called-back
	rmmod pbtime
	insmod /lib/modules/pbtime.ko
	guest_do scopes
	profbuf mark two
	rmmod pbtime
	keep lifetimes
}

guest_losses() {
	profbuf reset
	for label in first second; do
		guest_do forget overflow
		profbuf mark $label
	done
	profbuf mark calm
	keep losses
}

in_guest() {
	if [ "$(nproc)" = 1 ]; then
		for name in spins_alone interrupted sleeper; do
			guest_alone $name
		done
		return
	fi
	guest_two_cpus
	cp out/scopes.answer out/hammer.answer
	for name in migrate overflow death scopes; do
		guest_alone $name
	done
	guest_losses
	guest_lifetimes
	profbuf reset
	insmod pbtime.ko
	guest_do callbacks scopes
	keep scopes-only
	rmmod pbtime profbuf
}

setup() {
	build_pbtime timing --timing
	# As on arm64, where "inline" does not keep the hooks out.
	KCFLAGS="-DCC_USING_PATCHABLE_FUNCTION_ENTRY -Dno_instrument_function=unused" \
		build_pbtime both --timing --coverage
	build_pbtime scopes --scopes --exclude main.c
	boot --icount --module timing/pbtime.ko
	# Most arcs then spill into the table that the CPUs share.
	boot --append profbuf.slots=16 --module both/pbtime.ko --file scopes/pbtime.ko
}

test_builds_are_quiet() {
	expect_equal "the warnings" "$(try_grep -hi warning "$shared"/{timing,both,scopes}.log)" ""
}

test_spins_are_timed_within_5_percent() {
	report "$shared/spins_alone.pbuf"
	expect_spins
	expect_losses 0 0
	jq -e '.hooks.cost_per_call_ns | . > 50 and . < 2000' report.json
}

test_interrupts_leave_self_time() {
	report "$shared/interrupted.pbuf"
	expect_ms functions tick total_ns 5
	expect_ms functions interrupted 'total_ns - .self_ns' 5
}

test_sleep_is_time() {
	report "$shared/sleeper.pbuf"
	expect_ms functions sleeper self_ns 20
}

test_counts_are_exact_on_two_cpus_with_interrupts() {
	local calls

	calls=$(cat "$shared/hammer.answer")
	report "$shared/hammer.pbuf"
	expect_timed_callers leaf "hammer=$calls" tick=200
	expect_figures timers leaf calls=$((calls + 200))
	expect_losses 0 0
}

test_inline_functions_of_the_kernel_are_left_out() {
	report "$shared/hammer.pbuf"
	jq -e '[.functions[] | select(.name | startswith("in_both_files")).calls] | add == 2' report.json
	expect_equal "calls of spin_lock" "$(figure functions spin_lock calls)" ""
}

test_a_call_ends_on_another_cpu() {
	expect_equal "the moves" "$(cat "$shared/migrate.answer")" 10
	report "$shared/migrate.pbuf"
	expect_timed_callers move_to migrate=10
	expect_losses 0 0
	(($(figure functions move_to self_ns) >= 10000000))
	(($(figure functions migrate total_ns) >= $(figure functions move_to total_ns)))
}

test_overflow_is_counted() {
	report "$shared/overflow.pbuf"
	expect_timed_callers descend descend=99 overflow=1
	expect_losses $((2 + 100 - 64)) 0
}

test_a_label_has_only_its_own_losses() {
	report "$shared/losses.pbuf"
	expect_losses $((2 * (2 + 100 - 64))) 0
	report --label second "$shared/losses.pbuf"
	expect_losses $((2 + 100 - 64)) 0
	report --label calm "$shared/losses.pbuf"
	expect_losses 0 0
}

test_a_task_dies_mid_call() {
	report "$shared/death.pbuf"
	expect_timed_callers last_words doomed=1
	expect_losses 0 2
}

test_scopes_close_on_every_way_out_and_copies_are_one() {
	report "$shared/scopes.pbuf"
	expect_figures timers leave_by calls=4
	expect_figures timers block calls=3
	expect_figures timers in_both_files calls=2
}

test_marks_reloads_and_rmmod_lose_nothing() {
	local part

	for part in one=1 two=2; do
		report --label ${part%=*} "$shared/lifetimes.pbuf"
		expect_figures timers block calls=$((3 * ${part#*=}))
		expect_figures functions leave_by calls=$((4 * ${part#*=}))
	done
	report "$shared/lifetimes.pbuf"
	expect_figures timers block calls=9
	expect_figures timers pbtime_exit calls=2
	expect_figures functions pbtime_init calls=1
}

test_callbacks_have_a_pointer_for_each_site() {
	expect_equal "the block's entries" "$(cat "$shared/called-back")" 3
}

test_a_file_that_is_left_out_has_callbacks_and_no_scopes() {
	expect_equal "the block's entries" "$(cat "$shared/scopes.answer")" 3
	report "$shared/scopes-only.pbuf"
	expect_figures timers in_both_files calls=1
	expect_equal "the functions" "$(jq -c .functions report.json)" "[]"
}

run_tests "$@"
