#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf's files for FreeRTOS, with a stand-in for its kernel on top of the sample's RTOS.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
. "$root/selftests/programs/timers/lib.sh"

stand_in=$root/selftests/firmware/freertos

# run_application BOARD ARGUMENT...: leaves ./log, ./out and ./report.json, and allows no warning
run_application() {
	[ "$1" = mps2 ] || cross=riscv64-unknown-elf-
	mkdir -p "$shared"
	make -s -f "$stand_in/Makefile" PROFBUF_OUT="$shared/$1" BOARD="$1" "${@:2}" run
	expect_a_clean_run
}

expect_a_clean_run() {
	expect_equal "the results of the calls" \
		"$(logged 'dump too early') $(logged start) $(logged mark) $(logged dump)" "3 0 0 0"
	expect_equal "whole lines of the log" "$(grep -c $'^chat [0-9]*\r$' log)" 100
	expect_exit 0 profbuf extract --strict --elf firmware.elf -o out log
	expect_no_match stderr 'warning|note'
	report --strict --elf firmware.elf log
	expect_tasks_add_up
}

# The board takes a sample of its own at each tick, so each address must have two for each.
expect_tasks_add_up() {
	local switches

	switches=$(jq '[.tasks[].switches] | add' report.json)
	expect_between "the switches" "$switches" 200 "$(logged switches)"
	expect_equal "the tasks" "$(jq -r '.tasks[].name' report.json | sort | xargs)" "doomed profbuf worker"
	expect_between "their samples" "$(jq '[.tasks[].samples] | add' report.json)" \
		$((2 * switches - 16)) $((2 * switches + 16))
	expect_between "their milliseconds" "$(jq '[.tasks[].time_ns] | add / 1e6 | round' report.json)" \
		$((switches - 8)) $((switches + 8))
	expect_equal "functions with a sample that the board did not take" \
		"$(jq -r '.functions[] | select(.samples % 2 == 1).name' report.json)" ""
}

test_coverage_and_calls_with_lto() {
	run_application mps2 LTO=-flto PROFBUF_COVERAGE=y PROFBUF_CALLS=y
	expect_equal "a line" "$(hits main 'void stride')" 600
	expect_equal "an arc" "$(calls sliced stride)" 300
	report --strict --elf firmware.elf --label work log
	expect_figures functions stride calls=600
	expect_equal "what was called only after the mark" "$(figure functions say calls)" ""
}

test_cmake_reaches_a_kernel_that_is_not_instrumented() {
	cmake -S "$stand_in" -B .
	make -s >/dev/null
	make -s -f "$stand_in/Makefile" BOARD=mps2 --old-file=firmware.elf run
	expect_a_clean_run
	expect_figures functions stride calls=600
}

# Each cut is a place at which a user might have stopped saving the log.
test_a_log_may_end_in_a_periodic_dump_but_not_in_one_that_was_asked_for() {
	local first last line unfinished=0

	run_application mps2 PROFBUF_HITS=y
	first=$(grep -n '^mark' log | cut -d : -f 1)
	last=$(grep -n '^periodic dumps end' log | cut -d : -f 1)
	awk -v first="$first" -v last="$last" 'NR > first && NR < last && /^@pb/ && count++ < 30 { print NR }' log >cuts
	while read -r line; do
		head -n "$line" log >part
		expect_exit 0 profbuf extract --strict --elf firmware.elf -o out part
		profbuf inspect part >verdict
		unfinished=$((unfinished + $(try_grep -c -m 1 unfinished verdict)))
	done <cuts
	expect_between "the cuts that left an update unfinished" $unfinished 5 30

	sed '/^dump [0-9]/,$d' log | head -n -3 >part
	expect_exit 0 profbuf extract --elf firmware.elf -o out part
	expect_match stderr 'warning: .*the last update is unfinished'
}

# timing_needs_no_more_lines BOARD
timing_needs_no_more_lines() {
	local alone

	run_application "$1" PROFBUF_TIMING=y
	alone=$(figure functions alone total_ns)
	expect_between "the time of the work" "$alone" 3000000 30000000
	expect_between "the same in a task" "$(figure functions sliced total_ns)" "$alone" $((alone * 11 / 10))
	expect_between "the time of the deleted task's function" "$(figure functions doomed self_ns)" \
		$((alone * 8 / 10)) $((alone * 13 / 10))
	profbuf export --format folded --elf firmware.elf log >stacks
	expect_match stacks '^worker;worker;sliced;stride [1-9]'
	expect_match stacks "^doomed;doomed $(figure functions doomed self_ns)\$"
}

test_timing_needs_no_more_lines_on_cortex_m3() {
	timing_needs_no_more_lines mps2
}

test_timing_needs_no_more_lines_on_riscv() {
	timing_needs_no_more_lines virt
}

# Each instruction of 12,000 bytes of code has three samples.
test_the_default_table_drops_no_sample_of_a_long_run() {
	cat >main.c <<-'EOF'
		#include "FreeRTOS.h"
		#include "os/os.h"
		uint32_t own_switches;
		void large(void);
		__asm__(".text\n.type large, %function\nlarge: .rept 6000\nnop\n.endr\n.size large, . - large");
		int main(void)
		{
			profbuf_freertos_start("app", 1, profbuf_freertos_console(board_put, NULL));
			for (int i = 0; i < 18000; i++) {
				profbuf_sample_skipped(); /* since no clock runs yet */
				profbuf_sample((uintptr_t)large + i * 1237 % 6000 * 2);
			}
			profbuf_freertos_dump();
			board_halt();
		}
	EOF
	make -s -f "$stand_in/Makefile" PROFBUF_OUT="$shared/mps2" BOARD=mps2 PROFBUF_HITS=y run
	report --strict --elf firmware.elf log
	expect_figures functions large samples=18000
}

# FreeRTOS and littlefs together have over 500 arcs, and stacks of 17 calls.
test_the_default_tables_time_a_file_system() {
	cat >main.c <<-EOF
		#include "FreeRTOS.h"
		#include "os/os.h"
		uint32_t own_switches;
		__attribute__((noipa)) void leaf(void) {}
		__attribute__((noipa)) void deep(int levels) { if (levels) deep(levels - 1); }
		int main(void)
		{
			profbuf_freertos_start("app", 1, profbuf_freertos_console(board_put, NULL));
			$(printf 'leaf();%.0s' {1..700})
			deep(19);
			profbuf_freertos_dump();
			board_halt();
		}
	EOF
	make -s -f "$stand_in/Makefile" PROFBUF_OUT="$shared/mps2" BOARD=mps2 PROFBUF_TIMING=y run
	report --strict --elf firmware.elf log
	expect_figures functions leaf calls=700
	expect_losses 0 0
}

# compile_with STATUS SED_SCRIPT: for a configuration that the script has changed
compile_with() {
	cp "$stand_in"/*.h .
	sed -i "$2" FreeRTOSConfig.h
	expect_exit "$1" arm-none-eabi-gcc -mcpu=cortex-m0 -ffreestanding -Wall -Wextra -Werror -I. \
		-I"$root/include" -c "$root/module/firmware/freertos/freertos.c"
}

test_a_configuration_that_would_lose_data_does_not_compile() {
	compile_with 1 '/PROFBUF_TASK_SWITCHED_IN/d'
	expect_match stderr 'your traceTASK_SWITCHED_IN must also call PROFBUF_TASK_SWITCHED_IN'
	compile_with 1 '$ a #undef traceTASK_DELETE\n#define traceTASK_DELETE(task) forget(task, 1)'
	expect_match stderr 'your traceTASK_DELETE must also call PROFBUF_TASK_DELETE'
	compile_with 1 '/profbuf.freertos.h/d'
	expect_match stderr 'end FreeRTOSConfig.h with #include <profbuf/freertos.h>'
	compile_with 1 's/^#define PROFBUF_FREERTOS_PERIOD.*/#define PROFBUF_FREERTOS_SAMPLES 100/'
	expect_match stderr 'powers of two'
}

# The ports for Cortex-M0, M23, M33, M55 and M85 define SysTick_Handler themselves.
test_the_handlers_and_hooks_stay_the_applications() {
	compile_with 0 ''
	arm-none-eabi-nm -g freertos.o >symbols
	expect_match symbols 'T profbuf_freertos_tick$'
	expect_no_match symbols 'Handler|Hook|Suspend'
	expect_equal "other names that it defines" "$(awk 'NF == 3 && $3 !~ /^profbuf_freertos_/' symbols)" ""
}

run_tests "$@"
