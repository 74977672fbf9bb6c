#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Per-CPU counters: as exact as atomic ones, whatever happens to the CPUs and the module.

reads=0

# shellcheck source=selftests/modules/busy.sh
source "$(dirname "$0")/../modules/busy.sh"

# guest_fixed_work VARIANT
guest_fixed_work() {
	profbuf reset
	insmod "pbtest-$1.ko"
	taskset -c 0 insmod "pbwide-$1.ko"
	act calls 70 1
	act fan 3 0
	cat /dev/profbuf >"out/$1.pbuf"
	rmmod pbwide pbtest
}

# The budget is four times a snapshot, and one reader has stalled.
guest_second_reader() {
	local budget=/sys/module/profbuf/parameters/reader_bytes

	echo $((4 * $(wc -c </dev/profbuf))) >$budget
	{ read -r _ && attempt second_reader wc -c /dev/profbuf; } </dev/profbuf
	echo $((512 << 20)) >$budget
}

guest_hotplug() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}

# The load goes on until it is killed, so gcov's count of the call says how much it did.
guest_disturbed() {
	profbuf reset
	insmod pbwide-coverage.ko
	act timer 500
	jobs=
	guest_on_both_cpus calls 4000000000
	echo 50 >/sys/module/pbwide/parameters/nmis
	guest_hotplug 0
	guest_hotplug 1
	guest_end_load
	act timer 0
	cat /sys/module/pbtest/parameters/ticks >out/ticks
	keep disturbed
	rmmod pbwide
}

guest_offline() {
	profbuf reset
	guest_on_both_cpus calls 1000000
	wait
	guest_hotplug 0
	keep offline
	echo mark first >/dev/profbuf
	act calls 20
	guest_hotplug 1
	act calls 300 1
	echo mark second >/dev/profbuf
	keep online
}

guest_reloads() {
	profbuf reset
	guest_hotplug 0
	insmod pbtest-coverage.ko
	guest_hotplug 1
	act calls 5 1
	rmmod pbtest
	attempt bad_parameter insmod pbtest-coverage.ko fail_init=perhaps
	attempt failed_init insmod pbtest-coverage.ko fail_init=1
	insmod pbtest-coverage.ko
	act calls 60 0
	keep reloads
}

guest_linger() {
	profbuf reset
	insmod pbwide-coverage.ko
	cat /sys/module/pbwide/parameters/linger &
	until dmesg | grep -q lingering; do :; done
	rmmod pbwide
	wait $!
	profbuf reset
	insmod pbwide-coverage.ko
	keep lingered
	rmmod pbwide
}

in_guest() {
	guest_fixed_work atomic
	guest_fixed_work coverage
	guest_second_reader
	guest_reloads
	guest_offline
	guest_disturbed
	guest_linger
	rmmod pbtest profbuf
	insmod /lib/modules/profbuf.ko
}

setup() {
	local module files=()

	for module in {pbtest,pbwide}-{atomic,coverage}; do
		cp "$kernel_out/$module/${module%%-*}.ko" "$module.ko"
		files+=(--file "$module.ko")
	done
	boot --cpus 2 "${files[@]}"
}

# counters CAPTURE FILE: all of FILE.gcda but for what depends on its path or the time
counters() {
	extract "$1"
	find out -name "$2.gcda" -exec gcov-dump -l {} + | cut -d : -f 2- |
		sed -E '/^(stamp|checksum)/d; s/ident=.*, cfg/cfg/'
}

test_no_counter_takes_a_lock() {
	objdump -d "$kernel_out/pbwide-coverage/wide.o" >code
	expect_no_match code lock -w
	[ "$(grep -c 'incq *%gs:' code)" -gt 15000 ]
}
kernel_has X86_64 ||
	leave_out "the kernel is not for x86-64" no_counter_takes_a_lock

test_counts_are_those_of_atomic_counters() {
	local file

	for file in pbtest wide; do
		counters atomic $file >expected
		counters coverage $file >actual
		cmp expected actual
	done
	expect_hits target $((70 + 3 * 64))
	expect_equal "functions with more than a chunk of counters" \
		"$(awk '/COUNTERS arcs/ && $(NF - 1) > 4096' actual | wc -l)" 3
}

test_interrupts_nmis_and_hotplug_lose_no_count() {
	local ticks calls

	ticks=$(cat "$shared/ticks")
	extract disturbed
	calls=$(annotate pbtest | awk -F : '/^[^:]*:[^:]*:\t\tpbtest_target\(\);/ && !seen++ { print $1 + 0 }')
	((ticks > 0 && calls > 0))
	expect_hits target $((calls + ticks + 2 * 50))
}

test_an_offline_cpu_keeps_its_counts() {
	extract offline
	expect_hits target 2000000
	extract online
	expect_hits target 2000320
}

test_marks_divide_the_counts() {
	extract online --label first
	expect_hits target 2000000
	extract online --label second
	expect_hits target 320
}

test_a_reader_holds_no_room_for_the_worst_case() {
	expect_match "$shared/second_reader.txt" "^status 0"
}

test_reloads_and_failed_loads_add_up() {
	expect_match "$shared/bad_parameter.txt" "^status [1-9]"
	expect_match "$shared/failed_init.txt" "Input/output error"
	extract reloads
	expect_hits target 65
	expect_hits exit 1
	expect_hits init $((2 + $(annotate pbtest | marked "failed init")))
}

test_code_that_outlasts_its_module_spoils_no_count() {
	counters coverage wide >first
	counters lingered wide >later
	cmp first later
}

test_other_machines_get_atomic_counters() {
	nm "$pbtest_coverage/pbtest.ko" >symbols
	expect_match symbols __profbuf_counters
	expect_exit 1 grep __profbuf_chunk symbols
}

if kernel_has X86_64 ARM64; then
	leave_out "the machine has per-CPU counters" other_machines_get_atomic_counters
else
	unset -f setup
	mapfile -t others < <(compgen -A function test_ | cut -c 6- | grep -v ^other_machines)
	leave_out "the machine has no per-CPU counters" "${others[@]}"
fi

run_tests "$@"
