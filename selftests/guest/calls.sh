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

guest_invalid_sites() {
	grep -c __ftrace_invalid_address /mnt/available_filter_functions || [ $? = 1 ]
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
	mount -t tracefs none /mnt
	guest_invalid_sites >out/invalid
	insmod stripped.ko.zst
	guest_invalid_sites >>out/invalid
	attempt stripped profbuf start pbtest
	act calls 6
	act burn 1000
	keep stripped
	attempt stripped_status profbuf status
	rmmod pbtest

	guest_start_over
	insmod pbtest.ko.xz
	attempt no_match profbuf start --calls pbtest --functions 'no_such_function*'
	keep no_match
	profbuf start --calls --functions 'remove_proc_entr*'
	rmmod pbtest
	keep glob

	guest_start_over
	insmod pbtest.ko.gz
	profbuf start pbtest
	profbuf start --samples vmlinux
	act burn 2000
	profbuf stop
	keep everything

	profbuf stop
	rmmod nls_ascii nls_cp437
	profbuf start --calls nls-ascii /lib/modules/nls_cp437.ko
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
	cp "$pbtest_plain/pbtest.ko" .
	"${CROSS_COMPILE-}strip" --strip-unneeded -o stripped.ko pbtest.ko
	gzip -k pbtest.ko
	xz -0 -k --check=crc32 pbtest.ko
	zstd -q pbtest.ko stripped.ko
	boot --module nls_ascii --module nls_cp437 --file pbtest.ko --file pbtest.ko.gz \
		--file pbtest.ko.xz --file stripped.ko.zst --file "$kernel_out/pbcalls/pbsites.ko"
}

# figure FUNCTION FIELD: from ./report.json
figure() {
	jq --arg name "$1" "[.functions[] | select(.name == \$name).$2] | add // 0" report.json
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

test_stripped_code_is_not_credited_to_the_symbol_before_it() {
	local name size

	profbuf export --format json -o as.json "$shared/stripped.pbuf" 2>stderr
	expect_match stderr 'pbtest: some of its code has no symbols; --elf'
	jq -e '[.functions[] | select(.image == "pbtest" and (.name | startswith("pbtest+")))] |
		(map(.samples) | add > 10) and all(.size == 1)' as.json
	"${CROSS_COMPILE-}nm" -S "$shared/stripped.ko" | awk '$3 == "T" { print $4, $2 }' >sizes
	expect_match sizes '^pbtest_target '
	while read -r name size; do
		jq -e --arg name "$name" "all(.functions[] | select(.name == \$name); .size == $((0x$size)))" as.json
	done <sizes
}

# ftrace's own list is the judge. Where it refuses nothing, every call is counted.
test_what_ftrace_refuses_is_a_loss() {
	local before after refused

	{ read -r before && read -r after; } <"$shared/invalid"
	refused=$((after - before))
	expect_equal "unhooked functions" "$(status_of stripped '[.images[].unhooked] | add')" "$refused"
	expect_exit $((refused ? 3 : 0)) profbuf report --strict --json --elf "$shared/pbtest.ko" \
		-o report.json "$shared/stripped.pbuf"
	expect_equal "calls of burn_most" "$(figure burn_most calls)" $((refused ? 0 : 1000))
	if [ "$refused" != 0 ]; then
		expect_match stderr "warning: $refused stripped functions whose calls ftrace refused"
		expect_match "$shared/stripped.txt" "warning: pbtest: .* $refused stripped functions"
		expect_match "$shared/stripped_status.txt" "^pbtest: .* $refused stripped functions"
	fi
	expect_equal "unhooked functions of the whole module" \
		"$(status_of everything '[.images[].unhooked] | add')" 0
}

test_original_module_names_a_stripped_one() {
	profbuf report --json --elf "$shared/pbtest.ko" -o report.json "$shared/stripped.pbuf"
	expect_equal "the hottest function" "$(jq -r '.functions | max_by(.samples).name' report.json)" burn_most
	jq -e 'all(.functions[].name; startswith("pbtest+") | not)' report.json
	profbuf extract --elf "$shared/pbtest.ko" -o out "$shared/stripped.pbuf"
	expect_callers pbtest_target run_calls=6
	# On arm64, addr2line gives a sample at a function's first instruction to the one before.
	profbuf export --format json --elf "$shared/pbtest.ko" "$shared/stripped.pbuf" |
		jq '.samples = []' >as.json
	expect_sources "${CROSS_COMPILE-}addr2line" "$shared/pbtest.ko" pbtest
}

test_several_modules_and_one_too_many() {
	local elves=(--elf "$shared/pbtest.ko" --elf "$kernel_out/pbcalls/pbsites.ko")

	profbuf report --strict "${elves[@]}" "$shared/earlier.pbuf"
	profbuf report --diff "${elves[@]}" "$shared/init.pbuf" "$shared/earlier.pbuf"
	expect_exit 1 profbuf report "${elves[@]}" "$shared/init.pbuf"
	expect_match stderr 'pbsites.ko is no build that the capture holds'
	expect_exit 1 profbuf inspect "${elves[@]}"
	expect_match stderr 'it is a module'
}

test_module_in_any_form_gives_the_same() {
	local objcopy=${CROSS_COMPILE-}objcopy file

	mkdir .debug
	"$objcopy" --only-keep-debug --compress-debug-sections=zlib "$shared/pbtest.ko" .debug/pbtest.debug
	"$objcopy" --add-gnu-debuglink=.debug/pbtest.debug "$shared/stripped.ko" linked.ko
	zstd -q linked.ko
	"$objcopy" --compress-debug-sections=zstd "$shared/pbtest.ko" sections.ko
	profbuf export --format json --elf "$shared/pbtest.ko" -o expected "$shared/stripped.pbuf"
	for file in "$shared"/pbtest.ko.{gz,xz,zst} .debug/pbtest.debug linked.ko{,.zst} sections.ko; do
		profbuf export --format json --elf "$file" "$shared/stripped.pbuf" | diff expected -
	done
	for file in "$shared"/pbtest.ko.{gz,xz,zst}; do
		expect_exit 1 profbuf doctor --kdir "$KDIR" "$file"
		expect_match stdout 'is not instrumented'
	done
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
