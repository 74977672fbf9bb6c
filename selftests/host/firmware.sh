#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Firmware in QEMU, judged by the cross gcov and gprof against its own counts.

# shellcheck source=selftests/firmware/reads.sh
. "$(dirname "$0")/../firmware/reads.sh"

# Four contexts preempt each other in noise_next().
expect_exact_noise() {
	expect_between "the number of interrupts" "$(logged 'sensor: readings')" 2000 1000000
	expect_equal "calls from control" "$(calls control_task noise_next)" 50000
	expect_equal "calls from radio" "$(calls receive noise_next)" 16000
	expect_equal "calls from the sensor" "$(calls on_sensor noise_next)" "$(logged 'sensor: readings')"
	expect_equal "calls from the tick" "$(calls on_tick noise_next)" "$(logged 'sensor: ticks')"
	expect_equal "its first line" "$(hits noise 'uint32_t noise_next')" \
		$((66000 + $(logged 'sensor: readings') + $(logged 'sensor: ticks')))
}

exact_under_load() {
	local ticks

	run_sample "$1"
	expect_exit 0 profbuf extract --strict --elf firmware.elf -o out log
	expect_exact_noise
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
	expect_equal "samples before the timer starts" "$(samples 'main|os_reset|os_spawn_named')" 0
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
	expect_exact_noise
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

test_no_read_under_load_has_a_false_count_on_cortex_m0() {
	reads_are_right microbit 8
	expect_judges_read_all
}

test_no_read_under_load_has_a_false_count_on_cortex_m3_with_lto() {
	reads_are_right mps2 8 LTO=-flto
	"${cross}readelf" -S tasks.o >sections
	expect_match sections gnu.lto
}

test_no_read_under_load_has_a_false_count_on_two_harts() {
	reads_are_right virt 8
}

test_hits_say_what_ran_in_each_interval() {
	run_load microbit ROUNDS=4 PROFBUF_HITS=y
	extract_reads 4
	expect_no_false_count 14
	extract_quietly out log
	expect_equal "a line that ran" "$(hits work 'own->odd++')" 1
	diff -r out/gcda last-ram/gcda
	profbuf inspect --json --elf firmware.elf >cost
	jq -e '.elf | .counters > 5 and .bytes.counters.ram == .counters' cost
}

counters_stop_visibly() {
	local label line

	line=$(grep -n 'return own->seed' "$load/work.c" | cut -d : -f 1)
	run_load "$1" MAIN=limit
	profbuf extract --strict --label below -o below log
	expect_equal "the calls below the limit" "$(hits work 'own->calls++' below)" 10
	profbuf extract --strict --label idle -o idle log
	expect_equal "the calls in an idle interval" "$(hits work 'own->calls++' idle)" 0
	for label in past again; do
		expect_exit 0 profbuf extract --label $label -o $label log
		expect_match stderr 'warning: .*work.gcda: a counter has stopped at its limit'
		expect_between "the calls in '$label'" "$(hits work 'own->calls++' $label)" 1 300
	done

	# The totals say so even if no mark that saw a counter pass the limit has arrived.
	sed '/^below/,/^idle/d; /^again/,$d' log >some
	for label in log some; do
		expect_exit 0 profbuf extract -o out $label
		expect_match stderr 'warning: .*work.gcda: a counter has stopped at its limit'
		expect_equal "the total" "$(find out -name work.gcda -exec "${cross}gcov" -j -t {} + |
			jq --argjson line "$line" '.files[].lines[] | select(.line_number == $line).count')" 4294901760
	done
}

test_counters_stop_visibly_on_cortex_m0() {
	counters_stop_visibly microbit
}

test_counters_stop_visibly_on_cortex_m3() {
	counters_stop_visibly mps2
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
	expect_match coverage '-fplugin-arg-profbuf-count=narrow'
	XDG_CACHE_HOME=$PWD HOSTCXX=absent make_sample mps2 -n PROFBUF_PLUGINS="$PWD" >fallback
	expect_match fallback '-fno-early-inlining -fno-thread-jumps'
	make_sample mps2 -n PROFBUF_PGO_GENERATE=y >training
	expect_match training '-fprofile-generate'
	expect_exit 1 grep -E 'early-inlining|thread-jumps|profbuf-count' training
}

# The objects under this folder that have counters
instrumented() {
	find . -regex '.*\.o\(bj\)?' -exec grep -l __profbuf_counters {} + | sed 's|.*/||; s|\..*||' | sort | xargs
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

	cp -R "$root/module/ports/cortex-m" own
	make_sample mps2 -n CPU=-mcpu=cortex-m0 PROFBUF_PORT="$PWD/own" >copied
	expect_match copied '-pg .*-ffixed-r8'
}

test_a_new_port_is_one_folder() {
	local make=(make -n -f module/firmware/profbuf.mk CC=powerpc-bare-gcc profbuf-build/libprofbuf.a)

	cp -R "$root"/{include,module} .
	cat >powerpc-bare-gcc <<-'EOF'
		#!/bin/sh
		case $* in *-dumpmachine*) echo powerpc-none-eabi ;; *) exec powerpc-linux-gnu-gcc "$@" ;; esac
	EOF
	chmod +x powerpc-bare-gcc
	PATH=$PWD:$PATH
	expect_exit 2 "${make[@]}"
	expect_match stderr "no port for 'powerpc-none-eabi'"

	mkdir module/ports/ppc
	touch module/ports/ppc/{profbuf_port.h,hooks.c}
	echo 'profbuf-cpus-ppc = ppc powerpc' >module/ports/ppc/port.mk
	"${make[@]}" >plan
	expect_match plan 'ports/ppc/hooks\.c'

	printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(new C)' \
		'add_subdirectory(module/firmware profbuf)' >CMakeLists.txt
	cmake -B tree -DCMAKE_C_COMPILER=powerpc-bare-gcc -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	expect_match tree/compile_commands.json 'ports/ppc/hooks\.c'
}

# run_bare MACHINE CMAKE_ARGUMENT...: QEMU fails if an argument was damaged
run_bare() {
	cmake -S "$root/selftests/firmware/bare" -B . "${@:2}"
	make -s
	run_semihosted "$1"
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

	run_bare microbit -DKIND=HITS -DLTO=-flto
	expect_equal "a line that ran" "$(hits work.c 'bool reals')" 1
	profbuf inspect --json --elf firmware.elf >cost
	jq -e '.elf | .counters > 5 and .bytes.counters.ram == .counters' cost
}

test_cmake_and_cplusplus_on_cortex_m4f() {
	hooks_keep_arguments mps2-an386 '-mcpu=cortex-m4;-mfloat-abi=hard'
	"${cross}objdump" -d profbuf/libprofbuf.a >code
	expect_exit 1 grep -P '\tv[a-z]+' code
	expect_judges_accept /
}

test_hooks_are_safe_before_memory_is_set_up() {
	local board setting

	for board in mps2 virt; do
		for setting in CALLS TIMING PGO_GENERATE; do
			mkdir "$board-$setting"
			cd "$board-$setting"
			run_sample $board VPATH="$root/selftests/firmware" SOURCES=early.c \
				LDFLAGS=-Wl,--wrap=os_reset PROFBUF_CALLS=n "PROFBUF_$setting=y"
			expect_equal "hits with $setting" "$(hits early 'return scale')" 3
			[ $setting = PGO_GENERATE ] || expect_equal "calls" "$(calls main set_clock)" 3
			cd ..
		done
	done
}

test_size_is_within_limits_and_unused_features_cost_nothing() {
	local name

	"$root/selftests/firmware/size.sh" .
	"${cross}nm" everything.elf >everything
	"${cross}nm" coverage.elf >coverage
	for name in profbuf_{mark,table_init,table_probe,sample,call} close_counter profbuf_gcc_table_next __gnu_mcount_nc write_memory; do
		expect_match everything " $name$"
		expect_exit 1 grep " $name$" coverage
	done
}

run_tests "$@"
