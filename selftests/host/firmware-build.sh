#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf in the builds that firmware has: unedited linker scripts, link-time optimisation, CMake's
# libraries, and settings that would instrument nothing.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"

link=$root/selftests/firmware/link

# build ARGUMENT...: links again each time; the tests share one copy of the library
build() {
	rm -f firmware.elf
	mkdir -p "$shared"
	make -s -f "$link/Makefile" PROFBUF_OUT="$shared/library" "$@"
}

address_of() {
	"${cross}nm" firmware.elf | awk -v name="$1" '$3 == name { print $1 }' | grep .
}

# Runs firmware.elf, which checks its own memory. It must send the build id that the linker made.
expect_boot() {
	local id

	rm -rf out
	run_semihosted "${1-mps2-an385}" 2>qemu.log
	expect_exit 0 profbuf extract --strict --elf firmware.elf -o out log
	expect_no_match stderr 'warning|build id'
	id=$(od -An -v -tx1 -j $((16#$(address_of profbuf_build_id_start) + 16)) -N 8 flash | tr -d ' ')
	# With --elf, the file's own id would match. Without it, tables that are only there give status 3.
	profbuf inspect --json log >inspected || [ $? = 3 ]
	expect_match inspected "\"build_id\": ?\"$id"
	[ "$id" != 0000000000000000 ] || fail "the build id is empty"
}

expect_coverage() {
	expect_boot "$@"
	expect_equal "the steps" "$(hits 'step*' 'return position + 1')" 7
	expect_equal "the walks" "$(hits 'walk*' 'int position = 0')" 1
}

# every_script_boots SETTING...
every_script_boots() {
	local script

	for script in "$link"/scripts/*.ld; do
		echo "$script"
		expect_exit 0 build PROFBUF_COVERAGE=y SCRIPT="-T $script" "$@"
		expect_equal "what the link said" "$(cat stderr)" ""
		expect_coverage
	done
}

test_unedited_scripts_boot_with_gnu_ld() {
	every_script_boots FIRST=-Wl,--gc-sections
	build PROFBUF_COVERAGE=y SCRIPT='-T includes-profbuf.ld'
	expect_match <("${cross}objdump" -t firmware.elf) '\.chosen.* __start_profbuf_objects$'
}

test_unedited_scripts_boot_with_lld() {
	every_script_boots FIRST='-fuse-ld=lld -Wl,--gc-sections'
	expect_match <("${cross}readelf" -p .comment firmware.elf) LLD
}

test_unedited_scripts_boot_with_retained_counters_and_no_tables() {
	every_script_boots FIRST=-Wl,--gc-sections PROFBUF_RETAIN=y PROFBUF_TABLES_IN_ELF=y
	expect_match <("${cross}readelf" -SW step.o) '\.noinit\.profbuf\.'
	expect_match <("${cross}readelf" -SW firmware.elf) '\.profbuf\.tables'
	build FIRST='-fuse-ld=lld -Wl,--gc-sections' PROFBUF_RETAIN=y PROFBUF_TABLES_IN_ELF=y
	expect_coverage
}

test_every_way_to_name_a_script_works() {
	local script=$link/scripts/data-after-text.ld flags

	mkdir 'my scripts'
	cp "$script" 'my scripts/a|b&c.ld'
	echo "-T 'my scripts/a|b&c.ld'" >options
	sed '/^INCLUDE/d' "$script" >sections.ld
	for flags in "-Wl,-T$script" -Wl,--script=data-after-text.ld @options -Wl,@options \
		'-T memory.x -T sections.ld' "-Wl,--build-id=none,-T,$script"; do
		build PROFBUF_COVERAGE=y FIRST="$flags" SCRIPT=
		mv firmware.elf first.elf
		build PROFBUF_COVERAGE=y SCRIPT="$flags"
		cmp first.elf firmware.elf
	done
	expect_coverage

	# With no script, GNU ld's own is used.
	build PROFBUF_COVERAGE=y SCRIPT="-Wl,-Ttext=0x100000,--unresolved-symbols=ignore-all"
	expect_between "the build id's address" $((16#$(address_of profbuf_build_id_start))) 0x100000 0x110000
}

test_a_firmware_keeps_its_own_build_id_in_place() {
	build PROFBUF_COVERAGE=y SCRIPT='-T segments.ld -Wl,--build-id=md5'
	expect_equal "the id's address" "$(address_of profbuf_build_id_start)" "$(address_of own_id)"
	expect_coverage
	expect_match <(profbuf inspect --json log) "\"$("${cross}readelf" -n firmware.elf | sed -n 's/.*Build ID: //p' | grep .)\""
}

test_a_script_with_no_place_fails_and_messages_name_the_users_files() {
	echo 'SECTIONS { .text : { *.o(.text*) } .bss : { *(.bss*) } }' >odd.ld
	expect_exit 2 build PROFBUF_COVERAGE=y SCRIPT='-T odd.ld'
	expect_match stderr 'has no rule such as .* add INCLUDE profbuf.ld'
	expect_exit 2 build PROFBUF_COVERAGE=y SCRIPT='-T absent.ld'
	expect_match stderr 'cannot read the linker script absent.ld'

	sed 's/data_image = LOADADDR/data_image = = LOADADDR/' "$link/scripts/sections-apart.ld" >wrong.ld
	expect_exit 2 build PROFBUF_COVERAGE=y SCRIPT='-T wrong.ld'
	expect_match stderr "[: ]wrong.ld:$(grep -n '= =' wrong.ld | cut -d : -f 1): syntax error"

	build PROFBUF_COVERAGE=y FIRST=-Wl,--dependency-file=needs
	expect_match needs "$link/scripts/sections-apart.ld"
	expect_match needs "$link/scripts/memory.x"

	# A compiler that runs another linker than profbuf's must not leave the build id at address 0.
	expect_exit 2 build PROFBUF_COVERAGE=y profbuf-flags-edit-scripts=
	expect_match stderr profbuf_build_id_start
}

# Scripts that are cut short or have lost a token must end in a link or a message, and not in a loop.
test_damaged_scripts_are_survived() {
	local text size status

	mkdir work
	text=$(<"$link/scripts/segments.ld")
	for ((size = 0; size < ${#text}; size += 7)); do
		echo "${text:0:size}" >cut.ld
		echo "${text:0:size}${text:size+3}" >holed.ld
		for script in cut.ld holed.ld; do
			status=0
			timeout 60 awk -f "$root"/module/firmware/link/arguments.awk \
				-f "$root"/module/firmware/link/script.awk -f "$root"/module/firmware/link/place.awk \
				work false "$root/module/firmware/profbuf.ld" -T $script 2>stderr || status=$?
			[ $status = 0 ] || expect_match stderr '^profbuf: '
		done
	done
}

expect_calls_and_samples() {
	expect_equal "the calls" "$(calls walk stride)" 7
	expect_between "the samples" "$(samples '.*')" 10 30
}

test_lto_keeps_every_hook_in_either_order() {
	local flags

	for flags in EARLY=-flto 'LATE=-flto=1 -flto-partition=max'; do
		build "$flags" PROFBUF_CALLS=y
		expect_match <("${cross}readelf" -S board.o) gnu.lto
		expect_boot
		expect_calls_and_samples

		build "$flags" PROFBUF_COVERAGE=y PROFBUF_TIMING=y
		expect_coverage
		profbuf report --elf firmware.elf log >timers
		expect_match timers ' 7 .* stride$'

		build "$flags" PROFBUF_SCOPES=y
		expect_boot
		expect_match <(profbuf report log) ' 1 .* walking'
	done
}

test_the_layouts_of_counters_reach_the_plugin() {
	build -n PROFBUF_TABLES_IN_ELF=y PROFBUF_RETAIN=y >plan
	expect_match plan 'profbuf-count=narrow .*profbuf-tables=elf .*profbuf-retain .*step\.c'
	expect_exit 2 build PROFBUF_RETAIN=y PROFBUF_PGO_GENERATE=y
	expect_match stderr 'PROFBUF_RETAIN needs the GCC plugin, and no PGO'

	configure 'firmware.elf TABLES_IN_ELF RETAIN'
	expect_match CMakeFiles/step.dir/flags.make 'profbuf-count=narrow.*profbuf-tables=elf.*profbuf-retain'
	expect_exit 1 configure 'firmware.elf TABLES_IN_ELF PGO_GENERATE'
	expect_match stderr 'TABLES_IN_ELF needs the GCC plugin, and no PGO'
}

test_a_switch_is_obeyed_or_refused() {
	build PROFBUF_COVERAGE=1 PROFBUF_CALLS=off PROFBUF_DIR=y
	expect_coverage
	expect_exit 2 build PROFBUF_COVERAGE=maybe
	expect_match stderr "PROFBUF_COVERAGE is 'maybe'; set it to y or n"
	expect_exit 2 build PROFBUF_CVOERAGE=y
	expect_match stderr 'there is no setting PROFBUF_CVOERAGE'
	expect_exit 2 build PROFBUF_COVERAGE=y PROFBUF_CALL=y
	expect_match stderr 'there is no setting PROFBUF_CALL;'
	expect_exit 2 build PROFBUF_COVERAGE=y PROFBUF_EXCLUDES=step.c
	expect_match stderr 'write PROFBUF_EXCLUDE'
}

# kbuild_flags SETTING...: what the fragment for Kbuild adds to a module's object
kbuild_flags() {
	# shellcheck disable=SC2016 # make expands it
	echo '%.o: ; @echo $(c_flags)' >Makefile.build
	make -s -f "$root/module/kbuild/profbuf.mk" -f "$PWD/Makefile.build" part-of-module=y CC=gcc "$@" driver.o
}

test_kbuild_obeys_or_refuses_a_switch_too() {
	expect_exit 0 kbuild_flags PROFBUF_SCOPES=1
	expect_match stdout -DPROFBUF_SCOPES
	expect_exit 2 kbuild_flags PROFBUF_COVERAGE=2
	expect_match stderr "PROFBUF_COVERAGE is '2'"
	expect_exit 2 kbuild_flags PROFBUF_COVERGE=y
	expect_match stderr 'there is no setting PROFBUF_COVERGE'
	expect_exit 2 kbuild_flags PROFBUF_HITS=y
	expect_match stderr 'only for firmware'
}

test_make_fails_if_nothing_is_instrumented() {
	expect_exit 2 build PROFBUF_COVERAGE=y PROFBUF_INCLUDE='walk.c stepp.c'
	expect_match stderr "'stepp.c' in PROFBUF_INCLUDE matches no source file"
	expect_exit 2 build PROFBUF_CALLS=y PROFBUF_EXCLUDE='*.c'
	expect_match stderr 'no file in this link has any'
	expect_exit 2 build PROFBUF_COVERAGE=y INSTRUMENT="-I$root/include"
	expect_match stderr 'uses PROFBUF_FLAGS'
	test ! -e firmware.elf

	# A later run compiles one file, or none. Only the log knows of board.c, which lies elsewhere.
	local settings=(PROFBUF_SCOPES=y PROFBUF_INCLUDE='bare/board.c walk.c' PROFBUF_EXCLUDE=)
	build "${settings[@]}"
	build "${settings[@]}"
	rm main.o
	build "${settings[@]}"
}

# configure ARGUMENTS [CMAKE_OPTION...]: with those arguments for profbuf_instrument()
configure() {
	cmake -S "$link" -B . -DCALL="${1// /;}" "${@:2}"
}

test_cmake_instruments_libraries_for_the_targets_machine() {
	configure 'firmware.elf COVERAGE CALLS EXCLUDE board.c main.c' -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
	make -s
	expect_match <("${cross}readelf" -S CMakeFiles/firmware.elf.dir/main.c.obj) gnu.lto
	expect_coverage microbit
	expect_calls_and_samples
	expect_match CMakeFiles/step.dir/flags.make ffixed-r8
	expect_no_match CMakeFiles/plain.dir/flags.make 'profbuf|-pg'

	# Here only a static library is named, and the program gets profbuf through it.
	configure 'walk COVERAGE'
	make -s
	expect_coverage microbit
}

test_cmake_builds_a_library_for_each_machine_and_refuses_a_conflict() {
	cat >CMakeLists.txt <<-EOF
		cmake_minimum_required(VERSION 3.18)
		project(two C)
		add_subdirectory("$root/module/firmware" profbuf)
		add_library(common STATIC "$link/step.c")
		foreach(core m0 r5)
			add_executable(\${core} "$link/walk.c")
			target_compile_options(\${core} PRIVATE -mcpu=cortex-\${core})
			target_link_libraries(\${core} common profbuf::profbuf)
		endforeach()
		profbuf_instrument(m0 CALLS EXCLUDE step.c)
		profbuf_instrument(r5 CALLS EXCLUDE step.c)
		if(SHARE)
			profbuf_instrument(m0 SCOPES)
			profbuf_instrument(r5 TIMING)
		endif()
	EOF
	cmake -B . -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=${cross}gcc -DCMAKE_C_COMPILER_WORKS=ON \
		-DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	expect_match compile_commands.json 'mcpu=cortex-m0 .*ports/cortex-m/hooks\.c'
	expect_match compile_commands.json 'mcpu=cortex-r5 .*ports/cortex-ar/hooks\.c'
	expect_match CMakeFiles/r5.dir/link.txt 'libprofbuf-r5\.a'
	expect_no_match CMakeFiles/r5.dir/link.txt 'libprofbuf\.a'
	expect_exit 1 cmake . -DSHARE=ON
	expect_match stderr 'm0 and r5 both link common'
}

test_cmake_fails_if_nothing_is_instrumented() {
	expect_exit 1 configure 'firmware.elf CALLS INCLUDE walk.c stepp.c'
	expect_match stderr 'INCLUDE stepp.c matches none'
	expect_exit 1 configure 'firmware.elf CALLS EXCLUDE *.c'
	expect_match stderr 'nothing is instrumented in firmware.elf'
	expect_exit 1 configure 'firmware.elf COVERGE'
	expect_match stderr 'unknown arguments: COVERGE'
}

run_tests "$@"
