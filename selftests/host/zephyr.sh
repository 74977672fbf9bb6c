#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What can be checked of the Zephyr module without Zephyr: that its files agree with each other and
# with the rest of profbuf, and that its way of building and marking works on the sample RTOS.

# shellcheck source=selftests/firmware/lib.sh
source "$(dirname "$0")/../firmware/lib.sh"

module=$root/module/firmware/zephyr

# names REGEX FILE...: each match, once
names() {
	grep -hoP -- "$@" | sort -u
}

# expect_among WHAT LIST ALLOWED
expect_among() {
	[ "$2" ] || fail "found no $1"
	expect_equal "$1" "$(comm -23 <(echo "$2") <(echo "$3"))" ""
}

test_the_manifest_leads_to_the_build_and_the_options() {
	ls "$module/../$(names '^  cmake: \K.*' "$module/module.yml")/CMakeLists.txt"
	ls "$module/../$(names '^  kconfig: \K.*' "$module/module.yml")"
	expect_equal "the sources" "$(names '\b\w+\.c\b' "$module/CMakeLists.txt")" \
		"$(cd "$module" && printf '%s\n' *.c | sort)"
}

# A mistyped option is silently off, both in C and in CMake.
test_the_options_agree_with_the_code_and_the_manual() {
	local defined settable manual=$root/Documentation/zephyr.md

	defined=$(names '^config \KPROFBUF\w*' "$module/Kconfig")
	settable=$(awk '/^config / { name = $2 } /^\t(bool|int|string) "/ { print name }' "$module/Kconfig" | sort)
	expect_among "options that Kconfig lacks" \
		"$(names 'CONFIG_\KPROFBUF\w*[A-Z]\b' "$module"/*.[ch] "$module/CMakeLists.txt" "$manual")" "$defined"
	expect_among "options that the manual lacks" "$settable" "$(names 'CONFIG_\KPROFBUF\w*' "$manual")"
}

# The linker silently drops a wrapper that no --wrap names.
test_each_wrapper_is_linked() {
	expect_equal "the wrapped functions" "$(names '__wrap_\K[a-z]\w+' "$module"/*.c)" \
		"$(names '(APPEND wrapped|_add\(\w+\.c) \K\w+' "$module/CMakeLists.txt")"
}

test_the_library_has_what_the_module_calls() {
	local call='\bprofbuf_(?!zephyr)\w+(?=\()'

	expect_among "C functions that no header declares" "$(names "$call" "$module"/*.c)" \
		"$(names "$call" "$root"/include/profbuf/*.h)"
	expect_among "CMake functions that do not exist" "$(names "$call" "$module/CMakeLists.txt")" \
		"$(names '^function\(\K\w+' "$module"/../{CMakeLists.txt,cmake/*})"
}

test_whole_libraries_give_each_test_its_interval() {
	cmake -S "$root/selftests/firmware/libraries" -B .
	cmake --build . >built
	timeout 120 qemu-system-arm -M mps2-an385 -nic none -accel tcg -icount shift=5 -nodefaults \
		-display none -no-reboot -serial file:log -kernel firmware.elf

	expect_exit 0 profbuf report --elf firmware.elf log
	expect_equal "what report said" "$(cat stderr)" ""
	expect_exit 0 profbuf extract --elf firmware.elf -o out log
	expect_no_match stderr '^profbuf: wrote ' -v
	expect_equal "all steps" "$(hits suite.c 'steps++')" 54321
	expect_equal "all calls" "$(calls walk stride)" 54321
	expect_between "the samples" "$(samples '.*')" 1 1000000
	expect_equal "the OS's objects" "$(find out -name os.c.gcda)" ""

	profbuf extract --elf firmware.elf --split -o split log
	expect_equal "the short test's steps" "$(hits suite.c 'steps++' split/suite_test_short)" 20
	expect_equal "the long test's calls" "$(calls walk stride split/suite_test_long)" 300
}

run_tests "$@"
