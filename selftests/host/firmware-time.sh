#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A firmware's whole stacks, its packed samples, and the rate that it measures for them.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
. "$root/selftests/programs/timers/lib.sh"

setup() {
	make_sample mps2 VPATH="$root/selftests/firmware/time" SOURCES="tree.c samples.c cases.c" \
		PROFBUF_TIMING=y PROFBUF_EXCLUDE="os/* cases.c samples.c" PROFBUF_COVERAGE=n PROFBUF_CALLS=n
}

# run_case NAME: leaves ./log, and sets @input to the arguments that read it
run_case() {
	printf '%s\0' "$1" >choice
	input=(--elf "$shared/firmware.elf" log)
	timeout 120 qemu-system-arm -M mps2-an385 -nic user,restrict=on -accel tcg -icount shift=5 -nodefaults \
		-display none -no-reboot -serial file:log -kernel "$shared/firmware.elf" \
		-device loader,file=choice,addr=0x20300000,force-raw=on
}

# expect_stacks TIMES ARGUMENT...: each line of the input is a stack, and its microseconds in one round
expect_stacks() {
	profbuf export --format folded "${@:2}" "${input[@]}" | sort >actual
	awk -v times="$1" '{ print $1, $2 * times * 1000 }' | sort | diff - actual
}

# lost CAUSE: how many, by ./report.json
lost() {
	jq "[.losses[] | select(.cause == $1).count] | add // 0" report.json
}

test_stacks_are_exact_by_task_and_interval() {
	cat >round <<-'EOF'
		net;receive 1
		net;receive;copy 30
		net;receive;walk 100
		net;receive;walk;walk 100
		net;receive;walk;walk;walk 100
		net;receive;walk;walk;walk;copy 1000
		disk;store 50
		disk;store;copy 20000
		<interrupt>;on_sensor 3
		<interrupt>;on_sensor;copy 4
	EOF
	run_case stacks
	expect_equal "the errors" "$(logged 'too early') $(logged 'too small') $(logged twice)" "3 3 2"
	expect_stacks 3 --strict <round
	expect_stacks 1 --strict --label first <round
	expect_stacks 2 --strict --label second <round
	grep ^disk round | expect_stacks 3 --task disk
	grep '^<' round | expect_stacks 3 --context interrupt

	profbuf report "${input[@]}" >text
	expect_match text ' 60\.0 ms +store > copy$'
}

test_a_full_tree_gives_the_time_to_the_callers_and_counts_the_calls() {
	run_case full_tree
	profbuf export --format folded "${input[@]}" >stacks
	expect_equal "the stacks" "$(grep -v '^<no stack>' stacks | sort | xargs)" \
		"disk;store 20050000 net;receive 1301000 net;receive;copy 30000"
	expect_equal "the interrupt's time, which has no caller to go to" \
		"$(awk '/^<no stack>/ { sum += $NF } END { print sum }' stacks)" 7000
	report "${input[@]}"
	expect_equal "the calls that found no room" "$(lost 20)" 7
	expect_figures functions copy calls=5 self_ns=21034000
}

test_deep_stacks_leave_room_for_shallow_ones() {
	run_case long_start_up
	profbuf export --format folded "${input[@]}" >stacks
	expect_match stacks '^net;receive;copy 30000$'
	expect_match stacks '^disk;store '
}

# expect_rate CASE [ERROR]: it was measured as 1,000 Hz
expect_rate() {
	run_case "$1"
	expect_exit 0 profbuf report --strict --json "${input[@]}"
	expect_between "the rate of $1" "$(jq .sample_rate stdout)" $((1000 - ${2-0})) $((1000 + ${2-0}))
	jq -e '.sample_rate_unchecked == false' stdout
}

test_a_wrong_rate_is_replaced_by_the_measured_one() {
	expect_rate rate_too_low
	expect_rate coarse_clock 20
	expect_rate wrong_rate
	expect_match stderr 'came at 1000 Hz, and not at the 17000 Hz that it declared'
	expect_equal "the error" "$(logged twice)" 2
	profbuf extract --label first -o out "${input[@]}"
	expect_equal "gprof's milliseconds" "$(samples small)" 520
	report --label short "${input[@]}"
	expect_equal "the rate of an interval of three samples" "$(jq .sample_rate report.json)" 1000
}

test_an_increment_has_the_measured_rate() {
	run_case wrong_rate
	profbuf export --format folded -o whole "${input[@]}"
	profbuf export --format folded --since state -o first "${input[@]}"
	cmp whole first
}

test_a_stored_capture_still_opens() {
	report --strict "$root/selftests/captures/v1-rate.log"
	expect_equal "its rate and samples" "$(jq -c '[.sample_rate, .totals.samples]' report.json)" "[1000,523]"
}

test_pauses_and_sleep_leave_a_right_rate_alone() {
	expect_rate pauses
	expect_rate naps
	expect_no_match stderr .
}

test_a_rate_that_was_not_measured_is_shown_as_declared() {
	run_case no_clock
	report "${input[@]}"
	jq -e '.sample_rate == 17000 and .sample_rate_unchecked' report.json
	profbuf report "${input[@]}" >text
	expect_match text 'One sample stands for 58\.8 us, if the declared rate is right'
}

test_a_clock_for_samples_that_stands_still_is_an_error() {
	run_case stopped_clock
	expect_exit 3 profbuf report "${input[@]}"
	expect_match stderr 'clock did not advance, so no gap between samples has a time'
}

test_packed_samples_are_exact_while_there_is_room() {
	run_case exact_samples
	report --strict "${input[@]}"
	expect_figures functions large samples=84000
	expect_figures functions small samples=200
	jq -e '.losses == []' report.json
}

test_crowded_samples_move_to_a_neighbour_unless_they_are_many() {
	run_case crowded_samples
	report --strict --label wide "${input[@]}"
	expect_figures functions large samples=4000
	expect_between "the samples that moved" "$(lost 21)" 3000 3700
	report --strict --label narrow "${input[@]}"
	expect_equal "the loop's samples" "$(jq .totals.samples report.json)" 2000
	expect_between "those in its own function" "$(figure functions small samples)" 1980 2000
}

test_samples_that_find_no_room_are_counted() {
	run_case scattered_samples
	expect_exit 0 profbuf report --json "${input[@]}"
	mv stdout report.json
	expect_between "the dropped samples" "$(lost 2)" 500 700
	expect_equal "all samples" "$(jq '.totals.samples + ([.losses[].count] | add)' report.json)" \
		$((1000 - $(grep -oP "outside the ELF file's code.*: \K\d+" stderr)))
}

run_tests "$@"
