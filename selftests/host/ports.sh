#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each port in QEMU, on one core and on two, and the sinks that send through a debug probe.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"
# shellcheck source=selftests/programs/timers/lib.sh
. "$root/selftests/programs/timers/lib.sh"

programs=$root/selftests/firmware/ports

declare -A machines=(
	['cortex-m33']='arm -M mps2-an521'
	['cortex-r5']='arm -M versatileab -cpu cortex-r5f -audiodev none,id=none -global pl041.audiodev=none'
	['cortex-a15']='arm -M virt -cpu cortex-a15'
	['cortex-a53']='aarch64 -M virt -cpu cortex-a53'
	['rv32']='riscv32 -M virt -bios none'
	['rv64']='riscv64 -M virt -bios none'
)

# build_for CPU ARGUMENT...: also sets "qemu" to the command that runs it. Tests share the library.
build_for() {
	case $1 in
	cortex-a53) cross=aarch64-linux-gnu- ;;
	rv*) cross=riscv64-unknown-elf- ;;
	esac
	make -s -f "$programs/Makefile" CPU="$1" PROFBUF_OUT="$shared/$1" "${@:2}"
	read -ra qemu <<<"timeout 300 qemu-system-${machines[$1]} -nic none -display none -monitor none \
		-serial none -semihosting -kernel firmware.elf"
}

# expect_exact CORES: the firmware's own counts agree with those of gcov, gprof and the report
expect_exact() {
	local rounds ticks

	rounds=$(logged rounds)
	ticks=$(logged ticks)
	expect_equal "damaged arguments" "$(logged damaged)" 0
	expect_equal "lost carries" "$(logged 'lost carries')" 0
	expect_equal "the errors of a dump and of closing" "$(logged dump) $(logged close)" "0 0"
	expect_equal "those of bad files" "$(logged 'closed file') $(logged 'absent folder')" "1 1"

	profbuf extract --strict --elf firmware.elf -o out run.pbuf
	expect_equal "the early line" "$(hits early 'times++')" 7
	expect_equal "the shared line" "$(hits work 'bool integers')" $((rounds + ticks))
	expect_equal "early calls" "$(calls run early)" 7
	expect_equal "calls from the loop" "$(calls run integers) $(calls run reals)" "$rounds $rounds"
	expect_equal "calls from the interrupt" "$(calls on_tick integers)" "$ticks"

	# Each core spends 50 ticks in one loop. gprof rounds to ten samples.
	expect_between "samples in that loop" "$(samples timed_wait)" $((40 * $1)) "$ticks"
	report --elf firmware.elf run.pbuf
	expect_equal "all samples" "$(jq '[.functions[].samples] | add' report.json)" "$ticks"
	expect_equal "timed calls, by stack and by arc" "$(jq '.stacks.totals.timed_calls // 0' report.json)" \
		"$(jq '.hooks.calls // 0' report.json)"
}

# one_core CPU ARGUMENT...: leaves in ./executed the instructions that ran, each once and in order
one_core() {
	build_for "$@"
	"${qemu[@]}" -accel tcg -icount shift=5 -d in_asm -D executed >log
	expect_exact 1
	expect_ms functions timed_wait total_ns 50
	expect_figures functions timed_wait calls=1
	expect_between "its ticks by the measured rate" \
		$(($(jq .sample_rate report.json) * $(figure functions timed_wait total_ns) / 1000000000)) 48 51
	expect_losses 0 0
}

# two_cores CPU ARGUMENT...: only with a thread for each core does QEMU let them race
two_cores() {
	build_for "$@" CORES=2
	"${qemu[@]}" -accel tcg,thread=multi -smp 2 >log
	expect_exact 2
}

# QEMU lets an exclusive access work on any memory, and a real core does not.
expect_no_early_exclusives() {
	sed '/^IN: cpu_enable_memory/,$d' executed >early
	expect_match early '^IN: profbuf_count$'
	expect_no_match early '\s(ldrex|lda?xr)'
	expect_match executed '\s(ldrex|lda?xr)'
}

# expect_library_lacks CPU REGEX: in its disassembly, which names the functions that it calls
expect_library_lacks() {
	"${cross}objdump" -dr --no-show-raw-insn "$shared/$1/libprofbuf.a" >code
	expect_no_match code "$2" -i
}

# The 32-bit port gives an interrupt its own stack of timed calls.
expect_timed_interrupts() {
	expect_timed_callers timed_leaf "on_tick=$(logged ticks)" "run=$(logged rounds)"
	expect_losses 0 0
}

test_cortex_r5_in_arm_state() {
	one_core cortex-r5
	expect_timed_interrupts
	expect_no_early_exclusives
	expect_library_lacks cortex-r5 ':\s+v[a-z]+'
}

test_cortex_a15_in_thumb_state_with_lto() {
	one_core cortex-a15 LTO=-flto
	expect_timed_interrupts
	expect_no_early_exclusives
	expect_library_lacks cortex-a15 ':\s+v[a-z]+'
}

test_cortex_a53() {
	one_core cortex-a53
	expect_no_early_exclusives
	expect_library_lacks cortex-a53 '__aarch64_|\s[qdv][0-9]+[.,]'
}

test_rv64() {
	one_core rv64
}

test_rv32_as_a_port_with_threads() {
	one_core rv32
	expect_timed_callers timed_leaf "run=$(logged rounds)"
}

test_two_cortex_a15() {
	two_cores cortex-a15
	expect_timed_interrupts
}

# With no RTOS, each core has its own stack of timed calls.
two_timed_cores() {
	two_cores "$1"
	expect_timed_callers timed_leaf "run=$(logged rounds)"
	expect_losses 0 0
}

test_two_cortex_a53() {
	two_timed_cores cortex-a53
}

test_two_rv32() {
	two_timed_cores rv32
}

test_two_rv64() {
	two_timed_cores rv64
}

test_two_cortex_m33() {
	two_cores cortex-m33
}

test_cmake_chooses_the_port_by_the_core() {
	local pair

	printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(new C)' \
		"add_subdirectory(\"$root/module/firmware\" profbuf)" >CMakeLists.txt
	for pair in r5:ar a9:ar m4:m; do
		cmake -B "${pair%:*}" -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc \
			-DCMAKE_C_COMPILER_WORKS=ON -DCMAKE_C_FLAGS="-mcpu=cortex-${pair%:*}" \
			-DCMAKE_EXPORT_COMPILE_COMMANDS=ON
		expect_match "${pair%:*}/compile_commands.json" "ports/cortex-${pair#*:}/hooks\.c"
	done
}

test_a_port_for_another_core_says_so() {
	local compile=(arm-none-eabi-gcc -ffreestanding -fsyntax-only -x c)

	expect_exit 1 "${compile[@]}" -mcpu=cortex-r5 "$root/module/ports/cortex-m/profbuf_port.h"
	expect_match stderr 'set PROFBUF_PORT to cortex-ar'
	expect_exit 1 "${compile[@]}" -mcpu=cortex-m3 "$root/module/ports/cortex-ar/profbuf_port.h"
	expect_match stderr 'needs a Cortex-A or Cortex-R'
}

test_semihosting_keeps_earlier_boots_and_other_sinks_cost_nothing() {
	build_for cortex-r5
	"${qemu[@]}" -accel tcg -icount shift=5 >log
	"${qemu[@]}" -accel tcg -icount shift=5 >log
	profbuf extract --strict -o out run.pbuf
	expect_equal "the early line of two boots" "$(hits early 'times++')" 14
	"${cross}nm" firmware.elf >symbols
	expect_no_match symbols 'rtt|RTT'
}

test_rtt_waits_for_a_late_and_slow_host() {
	build_for cortex-a15 MAIN=probe
	python3 "$programs/read_rtt.py" ram 0x40000000 "${qemu[@]}" -accel tcg -m 16M -M memory-backend=ram \
		-object memory-backend-file,id=ram,size=16M,mem-path=ram,share=on >log
	expect_equal "a pull while nothing is read" "$(logged unread)" 1
	expect_equal "the errors of two rings" "$(logged dump) $(logged 'second ring')" "0 1"
	profbuf extract --strict -o out rtt.pbuf
	expect_equal "the early line" "$(hits early 'times++')" 7
}

test_itm_fails_where_there_is_none() {
	build_for cortex-m33 MAIN=probe
	"${qemu[@]}" -accel tcg -icount shift=5 >log
	expect_equal "the dump's error" "$(logged itm)" 1
}

test_itm_and_seggers_library_as_models() {
	gcc -Wall -Wextra -Werror -I"$root"/{include,module/ports/hosted} -o models \
		"$root/selftests/programs/probe_models.c" "$root/module/core/rtt.c"
	./models
}

test_raw_swo_reads_as_the_log_inside_it() {
	local log=$root/selftests/captures/v1-sieve.log port

	profbuf merge -o expected.pbuf "$log"
	for port in 0 8 31; do
		# Many blocks of other packets come before the first line.
		{ seq 10000 && cat "$log"; } | python3 "$programs/wrap_swo.py" $port >swo
		expect_no_match swo @pb
		expect_exit 0 profbuf merge -o $port.pbuf swo
		cmp expected.pbuf $port.pbuf
	done
}

run_tests "$@"
