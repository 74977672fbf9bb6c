#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Firmware in QEMU, judged by the cross gcov and gprof against its own counts.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/judges.sh
. "$root/selftests/judges.sh"

# Four contexts preempt each other in noise_next().
expect_exact_arcs() {
	expect_between "the number of interrupts" "$(logged 'sensor: readings')" 2000 1000000
	expect_equal "calls from control" "$(calls control_task noise_next)" 50000
	expect_equal "calls from radio" "$(calls receive noise_next)" 16000
	expect_equal "calls from the sensor" "$(calls on_sensor noise_next)" "$(logged 'sensor: readings')"
	expect_equal "calls from the tick" "$(calls on_tick noise_next)" "$(logged 'sensor: ticks')"
}

exact_under_load() {
	local ticks

	run_sample "$1"
	expect_exact_arcs
	expect_equal "smoothing" "$(hits control 'level = (3')" 50000
	expect_equal "throttling" "$(hits control 'throttled++')" "$(logged 'control: throttled')"
	expect_equal "damage" "$(hits radio 'damaged++')" "$(logged 'radio: damaged')"
	expect_equal "bits" "$(hits radio 'crc = crc & 0x80')" $((1000 * 31 * 8))
	expect_equal "readings" "$(hits sensor 'readings++')" "$(logged 'sensor: readings')"
	expect_equal "log lines" "$(grep -cE $'^(control: step|radio: packet) [0-9]+\r$' log)" 10

	# gprof rounds each function's time to ten samples.
	ticks=$(logged 'sensor: ticks')
	expect_between "all samples" "$(samples '.*')" $((ticks * 8 / 10)) $((ticks * 12 / 10))
	expect_between "samples in crc8" "$(samples crc8)" $((ticks / 20)) $((ticks / 2))
	expect_equal "samples before the timer starts" "$(samples 'main|os_reset|os_spawn')" 0
}

test_exact_under_load_on_cortex_m3() {
	exact_under_load mps2
}

test_exact_under_load_on_riscv() {
	exact_under_load virt
}

marks_add_up() {
	local rounds label sum=0

	run_sample "$1" VPATH="$root/selftests/firmware" SOURCES="marks.c $(cd "$sample" && echo app/*.c)"
	rounds=$(logged 'marks: rounds')
	expect_between "the number of rounds" "$rounds" 5 100000
	expect_exact_arcs
	for label in long short rest; do
		profbuf extract --elf firmware.elf --label $label -o $label log
		sum=$((sum + $(calls on_sensor noise_next $label)))
	done
	expect_equal "the labels' calls" $sum "$(logged 'sensor: readings')"
	expect_equal "long steps" "$(hits marks 'steps++' long)" $((300 * rounds))
	expect_equal "short steps" "$(hits marks 'steps++' short)" "$rounds"
	expect_equal "all steps" "$(hits marks 'steps++')" $((301 * rounds))
}

test_marks_add_up_on_cortex_m3() {
	marks_add_up mps2
}

test_marks_add_up_on_riscv() {
	marks_add_up virt
}

# expect_judges_accept PATH: the sources whose paths start so, after one run of optimised.h
#
# The checks with branches include all those without.
expect_judges_accept() {
	use_newest_judges
	expect_lcov_accepts out/gcda --branch-coverage --gcov-tool "${cross}gcov" --include "$1*"
	expect_match cov.info '^FNA:[0-9]+,1,(inlined|_ZL7inlinedi)$'
	expect_silence gcovr --root "$root" --filter "$1" --gcov-executable "${cross}gcov" --csv -- out/gcda
	expect_match stdout '^selftests/firmware/optimised\.h,[0-9]+,[1-9]'
}

test_newest_lcov_and_gcovr_accept_optimised_code() {
	run_sample mps2 VPATH="$root/selftests/firmware" SOURCES="optimised.c app/sensor.c app/noise.c"
	expect_judges_accept /
}

test_make_leaves_early_optimisation_to_profile_guided_builds() {
	make_sample mps2 -n >coverage
	expect_match coverage '-fno-early-inlining -fno-thread-jumps'
	make_sample mps2 -n PROFBUF_PGO_GENERATE=y >training
	expect_match training '-fprofile-generate'
	expect_exit 1 grep -E 'early-inlining|thread-jumps' training
}

# The objects under this folder that have counters
instrumented() {
	find . -regex '.*\.o\(bj\)?' -exec grep -l __gcov0 {} + | sed 's|.*/||; s|\..*||' | sort | xargs
}

test_make_chooses_by_glob_and_subsets_combine() {
	run_sample mps2 PROFBUF_CALLS=n PROFBUF_INCLUDE='app/[cn]*.c' PROFBUF_EXCLUDE='n?ise.c'
	expect_equal "the first choice" "$(instrumented)" control
	mv log first.log
	run_sample mps2 PROFBUF_CALLS=n PROFBUF_INCLUDE='radio.c sensor.c'
	expect_equal "the second choice" "$(instrumented)" "radio sensor"
	profbuf extract -o both first.log log
	expect_equal "the first run's line" "$(hits control 'level = (3' both)" 50000
	expect_equal "the second run's line" "$(hits radio 'damaged++' both)" "$(logged 'radio: damaged')"

	touch before
	make_sample mps2 PROFBUF_CALLS=n PROFBUF_INCLUDE='radio.c sensor.c'
	expect_equal "what the same choice rebuilt" "$(find . -type f -newer before)" ""
}

test_make_keeps_high_registers_from_thumb_1() {
	make_sample mps2 -n CPU=-mcpu=cortex-m0 >m0
	expect_match m0 '-pg .*-ffixed-r8'
	make_sample mps2 -n >m3
	expect_exit 1 grep ffixed m3
}

# run_bare MACHINE CMAKE_ARGUMENT...: QEMU fails if an argument was damaged
run_bare() {
	cmake -S "$root/selftests/firmware/bare" -B . "${@:2}"
	make -s
	timeout 120 qemu-system-arm -M "$1" -accel tcg -icount shift=5,sleep=off -nodefaults \
		-display none -chardev file,id=log,path=log -semihosting-config enable=on,chardev=log \
		-kernel firmware.elf
	profbuf extract --strict --elf firmware.elf -o out log
}

hooks_keep_arguments() {
	local callee ticks

	run_bare "$1" -DCPU="$2"
	for callee in integers reals crowded _Z5twiceIiET_S0_; do
		expect_equal "calls of $callee" "$(calls run $callee)" 5000
	done
	expect_equal "the template's line" "$(hits main.cc 'value + value')" 5000
	ticks=$(hits main.cc 'void on_tick')
	expect_between "the number of ticks" "$ticks" 100 1000000
	expect_equal "calls of the handler" "$(calls '<interrupt>' on_tick)" "$ticks"
	expect_equal "calls from the handler" "$(calls on_tick integers)" "$ticks"
	expect_between "samples in crowded" "$(samples crowded)" $((ticks / 50)) $((ticks / 2))
}

test_cmake_and_cplusplus_on_cortex_m0() {
	hooks_keep_arguments microbit -mcpu=cortex-m0
	expect_equal "the first choice" "$(instrumented)" "main work"
	run_bare microbit -DINCLUDE='bare/[bw]*.c'
	expect_equal "the second choice" "$(instrumented)" work
}

test_cmake_and_cplusplus_on_cortex_m4f() {
	hooks_keep_arguments mps2-an386 '-mcpu=cortex-m4;-mfloat-abi=hard'
	"${cross}objdump" -d profbuf/libprofbuf.a >code
	expect_exit 1 grep -P '\tv[a-z]+' code
	# The interrupt can lose counts in work.c, and main.cc dumps from within a condition.
	expect_judges_accept "$root/selftests/firmware/optimised.h"
}

test_size_is_within_limits_and_unused_features_cost_nothing() {
	local name

	"$root/selftests/firmware/size.sh" .
	"${cross}nm" everything.elf >everything
	"${cross}nm" coverage.elf >coverage
	for name in profbuf_{mark,tally_init,table_probe,sample,call} __gnu_mcount_nc write_memory; do
		expect_match everything " $name$"
		expect_exit 1 grep " $name$" coverage
	done
}

run_tests "$@"
