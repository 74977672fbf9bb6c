#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The switches, time and samples of an RTOS's tasks, and clocks that stand still.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
. "$root/selftests/programs/timers/lib.sh"

program=(VPATH="$root/selftests/firmware/tasks" PROFBUF_COVERAGE=n PROFBUF_CALLS=n)

# expect_tasks NAME=MILLISECONDS/SAMPLES/SWITCHES...: all of ./report.json's, in their order
expect_tasks() {
	expect_equal "the tasks" \
		"$(jq -r '[.tasks[] | "\(.name)=\(.time_ns / 1e6)/\(.samples)/\(.switches)"] | join(" ")' report.json)" "$*"
}

test_figures_are_exact_by_name_core_and_interval() {
	local odd=$'<b>\033[2J and far too lon'

	run_sample mps2 "${program[@]}" SOURCES=script.c
	expect_equal "the errors" "$(logged 'too small') $(logged twice)" "3 2"
	report --strict --elf firmware.elf --label first log
	expect_tasks ne=5/5/1 net=4/4/1 "$odd=2/2/1"
	report --strict --elf firmware.elf --label second log
	expect_tasks net=100/100/100 0x2000=17/7/1 "second core=10/10/1" ne=1/1/0
	report --elf firmware.elf log
	expect_tasks net=104/104/101 0x2000=19/7/1 "second core=10/10/1" ne=6/6/1 "$odd=2/2/1" \
		"<other tasks>=2/2/2"
	jq -e '.losses | length == 1 and .[0].count == 2 and (.[0].what | test("no room"))' report.json

	profbuf report --elf firmware.elf log >text
	expect_match text '^Tasks by time'
	expect_match text '72\.7%.* 104 ms +104 +101 +net$'
	expect_no_match text $'\033'
	profbuf report --elf firmware.elf --html -o page.html log
	expect_match page.html '&#60;b&#62;.*far too lon'
}

test_a_stored_capture_still_opens() {
	report --label full "$root/selftests/captures/v1-tasks.log"
	expect_tasks 0x2000=2/0/0 "<other tasks>=2/2/2"
}

# switched_out_time_is_left_out BOARD
switched_out_time_is_left_out() {
	local name alone

	run_sample "$1" "${program[@]}" SOURCES=sliced.c PROFBUF_TIMING=y
	report --strict --elf firmware.elf log
	alone=$(figure functions alone total_ns)
	for name in left right; do
		expect_timed_callers ${name}_step $name=1000
		expect_between "the switches of $name" "$(figure tasks $name switches)" 10 1000
		expect_between "the total of $name" "$(figure functions $name total_ns)" \
			"$alone" $((alone * 11 / 10))
		expect_between "the time of the task $name" "$(figure tasks $name time_ns)" \
			"$alone" $((alone * 12 / 10))
	done
}

test_switched_out_time_is_left_out_on_cortex_m3() {
	switched_out_time_is_left_out mps2
}

test_switched_out_time_is_left_out_on_riscv_and_a_stopped_mcycle_is_refused() {
	switched_out_time_is_left_out virt
	expect_equal "the error" "$(logged 'stopped clock')" 3
}

test_a_clock_that_stands_still_is_an_error() {
	local thing

	printf '#define CLOCK_STAYS_STOPPED\n#include "%s"\n' \
		"$root/selftests/firmware/tasks/sliced.c" >stopped.c
	make_sample mps2 "${program[@]}" VPATH="$PWD" SOURCES=stopped.c PROFBUF_TIMING=y run >log
	expect_exit 3 profbuf report --elf firmware.elf log
	for thing in function scope task; do
		expect_match stderr "clock did not advance, so no $thing has a time"
	done
	expect_exit 3 profbuf extract --elf firmware.elf -o out log
}

test_the_sample_shows_its_tasks() {
	run_sample mps2
	report --strict --elf firmware.elf log
	expect_equal "the tasks" "$(jq -r '.tasks[].name' report.json | sort | xargs)" \
		"control_task idle_task radio_task"
	expect_equal "their samples" "$(jq '[.tasks[].samples] | add' report.json)" \
		"$(logged 'sensor: ticks')"
}

run_tests "$@"
