#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Calls into a module that was not built for profbuf, and the commands that control them.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/programs/export/lib.sh
source "$root/selftests/programs/export/lib.sh"

guest_start_over() {
	profbuf stop
	profbuf reset
}

# guest_burst BLOCKS: each makes 1,025 calls, and the write one more
guest_burst() {
	taskset -c 0 sh -c "echo $1 >/sys/module/pbsites/parameters/burst"
}

in_guest() {
	attempt awaited profbuf start --calls pbtest
	keep awaited
	insmod pbtest.ko
	act calls 5
	keep init
	attempt status profbuf status
	attempt doctor profbuf doctor
	attempt doctor_plain profbuf doctor pbtest.ko

	profbuf stop
	act calls 100
	keep stopped
	echo start --calls pbtest >/dev/profbuf
	act calls 20
	keep resumed
	profbuf reset
	act fan 2
	rmmod pbtest
	keep reset

	guest_start_over
	insmod stripped.ko
	profbuf start --calls pbtest
	act calls 6
	keep stripped
	rmmod pbtest

	guest_start_over
	insmod pbtest.ko
	attempt no_match profbuf start --calls pbtest --functions 'no_such_function*'
	keep no_match
	profbuf start --calls --functions 'remove_proc_entr*'
	rmmod pbtest
	keep glob

	guest_start_over
	insmod pbtest.ko
	profbuf start pbtest
	profbuf start --samples vmlinux
	act burn 2000
	profbuf stop
	keep everything

	profbuf stop
	rmmod nls_ascii nls_cp437
	profbuf start --calls nls_ascii nls_cp437
	insmod /lib/modules/nls_ascii.ko
	sleep 1 # for its init text to be freed, and used again
	insmod /lib/modules/nls_cp437.ko
	keep two_inits

	guest_start_over
	profbuf start --calls --functions 'pbtest_*'
	act calls 3
	keep stray_glob
	act calls 4
	profbuf start --calls pbtest
	keep glob_then_module
	profbuf reset
	act calls 6
	profbuf stop
	keep glob_and_module

	guest_start_over
	insmod pbsites.ko
	profbuf start --calls pbsites
	guest_burst 32
	keep burst

	rmmod profbuf
	attempt no_module profbuf status
	attempt doctor_no_module profbuf doctor
	insmod /lib/modules/profbuf.ko slots=16
	profbuf start --calls pbtest pbsites
	act calls 9 0
	keep earlier
	profbuf reset
	guest_burst 1
	keep full
	for _ in 1 2 3; do
		guest_burst 1
		profbuf reset
	done
	guest_burst 1
	keep grown

	echo 'nobody:x:65534:65534::/:/bin/sh' >/etc/passwd
	attempt not_root su nobody -c 'profbuf status'
	attempt doctor_not_root su nobody -c 'profbuf doctor'
}

setup() {
	"${CROSS_COMPILE-}strip" --strip-unneeded -o stripped.ko "$pbtest_plain/pbtest.ko"
	boot --module nls_ascii --module nls_cp437 --file "$pbtest_plain/pbtest.ko" --file stripped.ko \
		--file "$kernel_out/pbcalls/pbsites.ko"
}

test_absent_module_is_awaited() {
	expect_match "$shared/awaited.txt" "pbtest.* awaited"
	expect_match "$shared/awaited.txt" "^status 0"
	expect_equal "the status" "$(status_of awaited '.images[] | "\(.name) \(.state)"')" \
		"pbtest awaited"
}

test_awaited_module_is_recorded_from_its_init() {
	extract init
	expect_calls pbtest_init 1
	expect_callers pbtest_target run_calls=5
	expect_match "$shared/status.txt" "^pbtest +[0-9a-f]{8} +loaded +calls +1 "
}

test_callers_outside_the_module_have_names() {
	extract init
	expect_callers pbtest_init do_one_initcall=1
	expect_callers pbtest_write proc_reg_write=1
}

test_stop_keeps_counts_and_start_adds_to_them() {
	extract stopped
	expect_calls pbtest_target 5
	extract resumed
	expect_calls pbtest_target 25
}

test_reset_forgets_and_recording_goes_on() {
	extract reset
	expect_callers pbtest_target run_fan=128
	expect_calls pbtest_init 0
}

# Its static functions have no symbols, by which ftrace could find their sites.
test_stripped_module() {
	expect_equal "calls of pbtest_target" "$(profbuf report --json "$shared/stripped.pbuf" |
		jq '.functions[] | select(.name == "pbtest_target").calls')" 6
}

test_glob_that_matches_nothing_is_an_error() {
	expect_match "$shared/no_match.txt" "no_such_function\*"
	expect_match "$shared/no_match.txt" "^status 1"
	expect_equal "what is on" "$(status_of no_match '[.images[].on[]] | any')" false
}

test_glob_records_built_in_functions() {
	extract glob
	expect_callers remove_proc_entry pbtest_exit=1
	expect_calls proc_reg_write 0
}

test_start_without_options_records_calls_and_samples() {
	extract everything
	expect_calls burn_most 2000
	expect_equal "whether pbtest has samples" \
		"$(status_of everything '.images[] | select(.name == "pbtest") | .samples > 0')" true
}

test_module_loaded_before_profbuf() {
	extract earlier
	expect_callers pbtest_target run_calls=9
}

test_burst_of_arcs_with_interrupts_off_drops_nothing() {
	expect_equal "dropped calls" "$(status_of burst .dropped.calls)" 0
	expect_equal "arcs" "$(status_of burst '[.images[].arcs] | add')" $((32 * 1025 + 1))
	extract burst
	expect_calls pbsites_target 32768
}

test_small_table_grows() {
	extract grown
	expect_calls pbsites_target 1024
}

test_full_table_counts_what_it_drops() {
	local dropped kept

	dropped=$(status_of full .dropped.calls)
	[ "$dropped" -gt 0 ]
	expect_exit 3 extract full
	expect_exit 0 profbuf extract -o out "$shared/full.pbuf"
	expect_match stderr "warning: $dropped calls dropped"
	kept=$(flat_profile | awk 'NF == 7 { n += $4 } END { print n }')
	expect_equal "calls kept and dropped" $((kept + dropped)) 1026
}

# On x86-64 a kernel address starts with 32 set bits, and so has four bytes of 0xff whether
# it is written whole or seven bits at a time. On any machine it is too large for an offset.
test_capture_holds_no_kernel_address() {
	for capture in "$shared"/*.pbuf; do
		LC_ALL=C expect_exit 1 grep -qaP '\xff{4}|ffff[0-9a-f]{12}' "$capture"
	done
	profbuf export --format json "$shared/everything.pbuf" |
		jq -e '[.functions[], .arcs[], .samples[] | .offset | values |
			test("^0x1?.{1,7}$")] | unique == [true]'
}

test_tool_refuses_wrong_usage() {
	local too_many

	mapfile -t too_many < <(seq -f 'module%g' 65)
	expect_exit 2 profbuf start --calls
	expect_exit 2 profbuf start --rate 0 pbtest
	expect_exit 2 profbuf start --calls --rate 100 pbtest
	expect_exit 2 profbuf start "$(printf '%0128d' 0)"
	expect_exit 2 profbuf start "${too_many[@]}"
	expect_exit 2 profbuf stop pbtest
}

test_tool_explains_a_missing_module() {
	expect_match "$shared/no_module.txt" "not loaded.*insmod"
	expect_match "$shared/no_module.txt" "^status 1"
}

test_tool_explains_missing_permission() {
	expect_match "$shared/not_root.txt" "as root"
	expect_match "$shared/not_root.txt" "^status 1"
}

test_doctor_examines_the_target() {
	expect_match "$shared/doctor.txt" "^ok +ftrace"
	expect_match "$shared/doctor.txt" "^status 0"
	expect_match "$shared/doctor_plain.txt" "^fail .*pbtest.ko is not instrumented"
	expect_match "$shared/doctor_no_module.txt" "fix: .*modprobe profbuf"
	expect_match "$shared/doctor_not_root.txt" "fix: run as root"
	expect_match "$shared/doctor_not_root.txt" "^status 1"
}

test_init_text_that_is_used_again_counts_once() {
	extract two_inits --image nls_ascii --image nls_cp437
	expect_calls init_nls_ascii 1
	expect_calls init_nls_cp437 1
}

test_glob_that_matches_in_a_module_says_so() {
	expect_exit 1 profbuf extract -o out "$shared/stray_glob.pbuf"
	expect_match stderr 'start that module by its name'
}

test_glob_in_a_module_is_a_loss_only_while_the_module_is_off() {
	expect_exit 1 profbuf extract -o out "$shared/glob_then_module.pbuf"
	expect_match stderr '9 calls that a glob matched'
	extract glob_and_module
	expect_calls pbtest_target 6
}

test_export_places_init_text() {
	export_all --strict --elf "$pbtest_plain/pbtest.ko" "$shared/init.pbuf"
	expect_sources "${CROSS_COMPILE-}addr2line" "$pbtest_plain/pbtest.ko" pbtest
	expect_equal "the head of the init function" \
		"$(jq -r '.functions[] | select(.section == "init" and .image == "pbtest").source[0].line' as.json)" \
		"$(grep -n '__init pbtest_init' "$root/selftests/modules/pbtest/pbtest.c" | cut -d : -f 1)"
}

run_tests "$@"
