#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Timed functions and scopes in a process, whose clock the test moves, and in firmware.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
. "$root/selftests/programs/timers/lib.sh"

programs=$root/selftests/programs/timers
flags=(-Wall -Wextra -Werror -I"$root/include")

# build PROGRAM COMPILER ARGUMENT...
build() {
	"$2" "${flags[@]}" -DPROFBUF_SCOPES -finstrument-functions -pthread -Wl,--build-id \
		-o "$1" "$shared"/*.o "${@:3}"
}

# time_work NAME [PROGRAM]
time_work() {
	local program=${2-$shared/work}

	"$program" "$1" >capture
	report --elf "$program" capture
}

setup() {
	gcc -O2 "${flags[@]}" -D_GNU_SOURCE -I"$root"/module/{core,ports/hosted} -c \
		"$root"/module/{core,ports/hosted}/*.c "$programs/main.c"
	build work gcc -O2 "$programs/work.c"
}

test_times_are_exact_however_the_code_is_compiled() {
	local how

	for how in "gcc -O0" "gcc -O2 -fno-omit-frame-pointer" "gcc -Os" "clang -O2"; do
		echo "$how"
		# shellcheck disable=SC2086 # a compiler and its flags
		build work $how "$programs/work.c"
		time_work spins ./work
		expect_spins
		expect_losses 0 0
	done
}

test_an_inlined_function_is_a_caller_and_a_callee() {
	time_work inlining
	expect_timed_callers inlined inlining=2
	expect_timed_callers flat_1 inlined=2
	expect_figures functions inlined self_ns=4000000 total_ns=6000000
}

test_longjmp() {
	time_work jumps
	expect_losses 0 300
	expect_timed_callers fall fall=200 jumps=100
	expect_figures functions flat_1 calls=300 self_ns=300000000
	expect_figures functions jumps self_ns=0 total_ns=302000000
}

test_overflow_is_counted() {
	time_work overflow
	expect_losses $((2 + 100 - 16)) 0
	expect_figures functions recurse calls=100 self_ns=100000000 total_ns=100000000
	expect_figures functions overflow self_ns=0 total_ns=102000000
}

test_threads_count_exactly() {
	time_work threads
	expect_losses 0 0
	expect_figures functions flat_4 calls=400000 self_ns=1600000000000
	expect_figures timers "four ms" calls=400000 total_ns=1600000000000 least_ns=4000000 \
		greatest_ns=4000000 'histogram[5].calls=400000' 'histogram[5].below_ns=4096000'
}

test_threads_die_mid_call() {
	time_work deaths
	expect_losses 0 20
	expect_figures functions flat_1 calls=20 self_ns=20000000
}

test_a_call_ends_in_a_later_interval() {
	time_work marks
	expect_figures functions straddle calls=1 total_ns=13000000
	report --elf "$shared/work" --label one capture
	expect_figures functions straddle calls=1 total_ns=0
	expect_figures timers "four ms" calls=1
	report --elf "$shared/work" --label two capture
	expect_figures functions straddle calls=0 self_ns=1000000 total_ns=13000000
	expect_figures functions flat_4 calls=2 self_ns=8000000
	expect_figures timers "four ms" calls=2
}

test_callbacks_get_their_own_pointer_and_are_outside_the_time() {
	time_work callbacks
	expect_timed_callers flat_1 on_leave=1
	expect_figures functions on_enter calls=1
	expect_figures timers "four ms" calls=2 total_ns=8000000
}

# throw_with COMPILER
throw_with() {
	build throw "$1" -O2 "$programs"/{throw,other}.cc
	time_work throw ./throw
	expect_timed_callers thrower between=100 catcher=1
	expect_figures functions catcher total_ns=301000000
	expect_figures timers "thrown out of" calls=101 total_ns=101000000
	expect_figures timers first calls=2
	expect_figures timers second calls=20
}

test_a_throw_with_gcc() {
	throw_with g++
	expect_losses 0 0
	expect_figures functions thrower self_ns=101000000
}

test_a_throw_with_clang_skips_exits() {
	throw_with clang++
	expect_losses 0 200
	expect_figures functions catcher self_ns=300000000
}

test_the_macros_set_off_no_warning_and_off_is_nothing() {
	local strict=(-O0 -Wpedantic -Wshadow -Wundef "${flags[@]}" -c) compiler
	local c='-std=c99 -Wdeclaration-after-statement' cc='-std=c++11 -x c++'

	grep -v 'PROFBUF_\|callbacks(' "$programs/forms.c" >plain.c
	for compiler in {gcc,clang}" $c" {g++,clang++}" $cc"; do
		$compiler "${strict[@]}" -DPROFBUF_SCOPES -o on.o "$programs/forms.c"
		$compiler "${strict[@]}" -o off.o "$programs/forms.c"
		$compiler "${strict[@]}" -Wno-unused -o plain.o plain.c
		expect_equal "with $compiler, the code" "$(objdump -dr off.o | tail -n +4)" \
			"$(objdump -dr plain.o | tail -n +4)"
		nm off.o >symbols
		expect_exit 1 grep profbuf symbols
	done
}

test_32_bits_and_the_other_byte_order() {
	powerpc-linux-gnu-gcc -O2 "${flags[@]}" -D_GNU_SOURCE -I"$root"/module/{core,ports/hosted} -c \
		"$root"/module/{core,ports/hosted}/*.c "$programs/main.c"
	shared=. build work powerpc-linux-gnu-gcc -O2 -static "$programs/work.c" -latomic
	qemu-ppc work spins >capture
	report --elf work capture
	expect_spins
	qemu-ppc work jumps >capture
	report --elf work capture
	expect_losses 0 300
}

# time_firmware BOARD
time_firmware() {
	local ticks readings

	run_sample "$1" VPATH="$root/selftests/firmware" SOURCES=timers.c PROFBUF_TIMING=y \
		PROFBUF_COVERAGE=n PROFBUF_CALLS=n
	report --elf firmware.elf log
	expect_spins
	ticks=$(logged ticks)
	readings=$(logged readings)
	expect_between "the number of interrupts" "$readings" 100 1000000
	expect_timed_callers leaf hammer=4000 "on_sensor=$readings" "on_tick=$ticks"
	expect_figures timers leaf calls=$((4000 + readings + ticks))
	expect_losses 0 1
}

test_riscv() {
	time_firmware virt
}

test_cortex_m3() {
	time_firmware mps2
	expect_equal "the refusal of a missing clock" "$(logged 'no cycle counter')" 1
}

test_cmake_adds_the_flags() {
	mkdir source
	cp "$programs"/{main.c,timers.h} source
	cat >source/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(timers C)
add_subdirectory("$root/module/firmware" profbuf)
add_executable(work main.c "$programs/work.c")
profbuf_instrument(work TIMING EXCLUDE main.c)
END
	cmake -S source -B .
	make -s
	time_work spins ./work
	expect_spins
}

run_tests "$@"
