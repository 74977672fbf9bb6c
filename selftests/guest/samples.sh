#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Samples, in a guest with no PMU. Its clock counts instructions, so the host's load
# has no effect on them.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"
# shellcheck source=selftests/programs/export/lib.sh
source "$root/selftests/programs/export/lib.sh"

# guest_slide NAME ROUNDS [PARAMETER]: a round takes 1.3 samples, at any of 65,536 addresses
guest_slide() {
	rmmod profbuf
	insmod /lib/modules/profbuf.ko "${3-}"
	profbuf start --samples --rate 20000 pbsites
	echo "$2" >/sys/module/pbsites/parameters/rounds
	keep "$1"
}

in_guest() {
	profbuf start --samples --rate 10000 pbtest
	sleep 1
	profbuf mark idle
	act burn 2500
	profbuf mark busy
	profbuf stop
	keep burn
	act burn 200
	keep stopped
	attempt other_rate profbuf start --samples --rate 500 pbtest

	profbuf reset
	attempt no_sites profbuf start --rate 20000 --functions 'vfs_*' pbtest profbuf
	attempt switch_off sh -c 'echo 0 >/proc/sys/kernel/ftrace_enabled'
	if grep -qx 0 /proc/sys/kernel/ftrace_enabled; then
		attempt no_ftrace profbuf start --rate 20000 --functions 'vfs_*'
		echo 1 >/proc/sys/kernel/ftrace_enabled
	fi
	keep failed

	profbuf start --samples vmlinux
	act burn 200
	dd if=/dev/urandom of=/dev/null bs=64k count=16
	profbuf stop
	keep built_in

	profbuf reset
	profbuf start --samples vmlinux
	if [ -e /proc/sys/net/core/bpf_jit_enable ]; then
		echo 1 >/proc/sys/net/core/bpf_jit_enable
		echo 1 >/proc/sys/net/core/bpf_jit_kallsyms
		./bpf_spin sh -c 'cat /dev/profbuf >out/bpf.pbuf; grep -F [bpf] /proc/kallsyms >out/bpf.names'
	fi

	guest_slide wide 20000
	guest_slide narrow 1000 slots=16
}

setup() {
	"${CROSS_COMPILE-}gcc" -static -o bpf_spin "$root/selftests/programs/bpf_spin.c"
	boot --icount --module "$pbtest_plain/pbtest.ko" --module "$kernel_out/pbcalls/pbsites.ko" \
		--file bpf_spin
}

# expect_share FUNCTION LEAST MOST: its percentage of the time
expect_share() {
	flat_profile >flat
	awk -v name="$1" -v least="$2" -v most="$3" '$NF == name { share = $1 }
		END { exit share < least || share > most }' flat ||
		fail "$1 does not have $2 to $3% of the time: $(cat flat)"
}

test_time_goes_to_the_function_that_burns_it() {
	extract burn
	expect_share burn_most 70 80
	expect_share burn_rest 20 30
	expect_match flat "Each sample counts as 0.0001 seconds"
}

test_export_has_the_modules_lines() {
	profbuf report --json "$shared/burn.pbuf" >report.json
	export_all --strict --elf "$pbtest_plain/pbtest.ko" "$shared/burn.pbuf"
	expect_totals samples samples Samples
	expect_sources "${CROSS_COMPILE-}addr2line" "$pbtest_plain/pbtest.ko" pbtest
	pprof -top >top
	expect_match top ' spin \(inline\)'

	expect_exit 1 profbuf export --format json --elf "$pbtest_coverage/pbtest.ko" "$shared/burn.pbuf"
	expect_match stderr 'the capture has [0-9a-f]+ for pbtest'
}

test_export_lasts_as_long_as_its_interval() {
	export_all --label busy "$shared/burn.pbuf"
	pprof -top >top
	expect_match top '^Duration: .*Total samples = .*\( *([89][0-9][.0-9]*|10[0-9][.0-9]*)%\)'
	export_all "$shared/burn.pbuf"
	pprof -top >top
	expect_match top '^Duration: [1-9][.0-9]*s'
}

test_stop_ends_sampling() {
	[ "$(status_of burn '.images[].samples')" -gt 1000 ]
	expect_equal "samples" "$(status_of stopped '.images[].samples')" \
		"$(status_of burn '.images[].samples')"
}

test_rate_is_fixed_once_samples_are_taken() {
	expect_match "$shared/other_rate.txt" "another rate; stop and reset"
	expect_match "$shared/other_rate.txt" "^status 1"
}

# Both starts fail after the sampler has begun. The newest kernels refuse to switch ftrace off.
test_a_failed_start_keeps_no_sample() {
	expect_match "$shared/no_sites.txt" "no function that ftrace can see"
	grep -q "Operation not supported" "$shared/switch_off.txt" ||
		expect_match "$shared/no_ftrace.txt" "set kernel.ftrace_enabled to 1"
	expect_equal "samples" "$(status_of failed '[.images[].samples] | add // 0')" 0
}

test_only_chosen_images_are_sampled() {
	extract built_in
	expect_share chacha_permute 10 100
	expect_share burn_most 0 0
}

# expect_addresses NAME LEAST: at which there are samples, with none dropped
expect_addresses() {
	expect_equal "dropped samples" "$(status_of "$1" .dropped.samples)" 0
	profbuf export --strict --format json "$shared/$1.pbuf" | jq '.samples | length' >count
	[ "$(cat count)" -ge "$2" ] || fail "there are samples at only $(cat count) addresses"
}

test_samples_at_very_many_addresses_are_all_kept() {
	expect_addresses wide 15000
}

# Nobody reads meanwhile, and the tables start with room for 288 addresses.
test_full_tables_are_drained_unasked() {
	expect_addresses narrow 600
}

# The program is always near vmlinux on arm64. On x86 that depends on where KASLR puts them.
test_a_bpf_program_is_not_part_of_vmlinux() {
	local program='bpf_prog_[0-9a-f]{16}'

	expect_match "$shared/bpf.names" "$program"
	extract bpf
	nm out/symbols.elf >names
	expect_match names ' (bpf_check|do_check|do_check_common)'
	expect_no_match names "$program"
}
kernel_has BPF_JIT ||
	leave_out "the kernel compiles no BPF program" a_bpf_program_is_not_part_of_vmlinux

run_tests "$@"
