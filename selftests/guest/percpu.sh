#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Per-CPU counters: as exact as atomic ones, whatever happens to the CPUs and the module.

snapshots=30

# shellcheck source=selftests/modules/busy.sh
source "$(dirname "$0")/../modules/busy.sh"
# shellcheck source=selftests/compilers.sh
source "$root/selftests/compilers.sh"

# refused MESSAGE MAKE_ARGUMENT...
refused() {
	cp "$root"/selftests/modules/pbtest/* .
	MAKEFLAGS='' expect_exit 2 profbuf build --coverage --per-cpu -- \
		make -C "$KDIR" M="$PWD" "${@:2}" pbtest.o
	expect_match stderr "profbuf: .*$1"
}

if ! kernel_has X86_64; then
	# shellcheck disable=SC2317 # run_tests calls it
	test_other_machines_are_refused_with_a_way_out() {
		refused "x86-64 only; leave out --per-cpu"
	}
	run_tests "$@"
	exit
fi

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
	insmod pbwide-per-cpu.ko
	act timer 500
	guest_on_both_cpus calls 4000000000
	echo 50 >/sys/module/pbwide/parameters/nmis
	guest_hotplug 0
	guest_hotplug 1
	# shellcheck disable=SC2086 # a list of process ids
	kill $jobs
	wait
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
	insmod pbtest-per-cpu.ko
	guest_hotplug 1
	act calls 5 1
	rmmod pbtest
	attempt bad_parameter insmod pbtest-per-cpu.ko fail_init=perhaps
	attempt failed_init insmod pbtest-per-cpu.ko fail_init=1
	insmod pbtest-per-cpu.ko
	act calls 60 0
	keep reloads
}

guest_linger() {
	profbuf reset
	insmod pbwide-per-cpu.ko
	cat /sys/module/pbwide/parameters/linger &
	until dmesg | grep -q lingering; do :; done
	rmmod pbwide
	wait $!
	profbuf reset
	insmod pbwide-per-cpu.ko
	keep lingered
	rmmod pbwide
}

in_guest() {
	guest_fixed_work coverage
	guest_fixed_work per-cpu
	guest_second_reader
	guest_reloads
	guest_offline
	guest_disturbed
	guest_snapshots "$(guest_models | cut -d " " -f 1)"
	guest_linger
	rmmod pbtest profbuf
	insmod /lib/modules/profbuf.ko
}

setup() {
	local module files=()

	for module in {pbtest,pbwide}-{coverage,per-cpu}; do
		cp "$kernel_out/$module/${module%%-*}.ko" "$module.ko"
		files+=(--file "$module.ko")
	done
	make_links
	boot --cpus 2 --file links.tar "${files[@]}"
}

# counters CAPTURE FILE: all of FILE.gcda but for what depends on its path or the time
counters() {
	extract "$1"
	find out -name "$2.gcda" -exec gcov-dump -l {} + | cut -d : -f 2- |
		sed -E '/^(stamp|checksum)/d; s/ident=.*, cfg/cfg/'
}

test_no_counter_takes_a_lock() {
	objdump -d "$kernel_out/pbwide-per-cpu/wide.o" >code
	expect_equal "locked instructions" "$(grep -cw lock code)" 0
	[ "$(grep -c 'incq *%gs:' code)" -gt 15000 ]
}

test_counts_are_those_of_atomic_counters() {
	local file

	for file in pbtest wide; do
		counters coverage $file >expected
		counters per-cpu $file >actual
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
	calls=$(annotate pbtest | awk -F : '/^[^:]*:[^:]*:\t\tpbtest_target\(\);/ { print $1 + 0; exit }')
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

test_build_says_why_it_cannot_use_the_plugin() {
	mkdir plugins
	refused "has no plugin for .*; run 'make plugin" PROFBUF_PLUGINS="$PWD/plugins"
	cp -r "$build/plugins/$(gcc -dumpmachine)-$(gcc -dumpfullversion)" plugins
	use_another_gcc
	refused "has no plugin for .*-$release\..*PLUGIN_FOR=$gcc" PROFBUF_PLUGINS="$PWD/plugins" CC="$gcc"
	refused "needs GCC, which clang is not" CC=clang
	refused "x86-64 only" CONFIG_X86_64=
}

add_snapshot_test "${models[0]}"

test_code_that_outlasts_its_module_spoils_no_count() {
	counters per-cpu wide >first
	counters lingered wide >later
	cmp first later
}

run_tests "$@"
