#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# After a panic, the console's log alone gives the counts.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

# With the console silenced, and room for only the newest interval
guest_quiet() {
	profbuf run --label old -- sh -c 'echo calls 360 >/proc/pbtest; echo fan 10 >/proc/pbtest'
	profbuf run --label new -- sh -c 'echo calls 200 >/proc/pbtest'
	echo 450 >/sys/module/profbuf/parameters/panic_interval_bytes
	act calls 34
	echo 0 >/proc/sys/kernel/printk
	echo c >/proc/sysrq-trigger
}

# With the console's lock held, and more to print than the kernel's log can hold
guest_locked() {
	label=$(printf %0255d 0)
	for _ in $(seq 400); do
		act calls 1
		echo "mark $label" >/dev/profbuf
	done
	echo 1000000 >/sys/module/profbuf/parameters/panic_interval_bytes
	profbuf start --samples --waits pbtest vmlinux
	act burn 100
	sleep 0.1
	act panic 77
}

# When the counters have been marked, and the arcs have not
guest_marking() {
	act trap 55
	profbuf mark cut
}

# While a reader waits for a CPU that has locked up
guest_hung() {
	taskset -p 1 $$
	taskset 2 sh -c 'echo hang 66 >/proc/pbtest' &
	until dmesg | grep -q 'pbtest: hanging'; do sleep 0.1; done
	profbuf status &
	until grep -q smp_call_on_cpu /proc/$!/stack; do sleep 0.1; done
	echo c >/proc/sysrq-trigger
}

in_guest() {
	profbuf start --calls pbtest
	"guest_$(cat scenario)"
}

# crash SCENARIO [VM_OPTION...]
crash() {
	echo "$1" >scenario
	boot --allow-bugs --append profbuf.dump_on_panic=1 --module "$pbtest_coverage/pbtest.ko" \
		--file scenario "${@:2}"
}

# The card leads to a network that drops every packet, and QEMU keeps a copy of each. A second
# before the restart lets a busy QEMU take the last ones.
netconsole=(--module virtio_net --module netconsole
	--append 'netconsole.netconsole=@10.0.2.15/eth0,@10.0.2.100/ panic=1'
	--qemu-arg -netdev --qemu-arg "user,id=wire,restrict=on"
	--qemu-arg -device --qemu-arg "virtio-net-pci,netdev=wire,romfile="
	--qemu-arg -object --qemu-arg "filter-dump,id=tap,netdev=wire,file=wire.pcap")

setup() {
	# The runner cannot tell why a silent guest ended.
	expect_exit 1 crash quiet "${netconsole[@]}"
	LC_ALL=C grep -ao '@pb.*' wire.pcap >netconsole.log
	mv console.log quiet.log
	crash locked
	mv console.log locked.log
}

# from_log LOG [OPTION...]
from_log() {
	expect_exit 0 profbuf extract -o out "${@:2}" "$shared/$1.log"
	expect_match stderr "ends where the target had crashed"
}

test_counts_reach_a_silenced_console() {
	expect_no_match "$shared/quiet.log" 'Kernel panic'
	from_log quiet
	expect_hits target 1234
	expect_calls pbtest_target 1234
	expect_exit 0 profbuf inspect "$shared/quiet.log"
	expect_match stdout "complete, consistent, ended by a crash"
}

test_counts_reach_netconsole() {
	from_log netconsole
	expect_hits target 1234
	expect_calls pbtest_target 1234
}

# A line that went through the log would begin with its time.
test_the_capture_stays_out_of_the_kernels_log() {
	expect_match "$shared/locked.log" '^@pb'
	expect_no_match "$shared/locked.log" '^\[.*\] @pb'
}

test_the_open_interval_and_the_newest_are_kept() {
	from_log quiet --label panic
	expect_hits target 34
	expect_calls pbtest_target 34
	expect_exit 0 profbuf extract -o out --label new "$shared/quiet.log"
	expect_hits target 200
	expect_match stderr "labels are lost.*panic_interval_bytes"
	expect_exit 1 profbuf extract -o out --label old "$shared/quiet.log"
}

test_a_large_capture_passes_a_locked_console() {
	local bits

	bits=$(sed -n 's/^CONFIG_LOG_BUF_SHIFT=//p' "$KDIR/.config" | grep .)
	[ "$(grep -a @pb "$shared/locked.log" | wc -c)" -gt $((1 << bits)) ] ||
		fail "the capture would fit the kernel's log"
	from_log locked
	expect_hits target 477
	expect_calls pbtest_target 477
	expect_match "$shared/locked.log" "Kernel panic - not syncing: pbtest"
	from_log locked --split
	expect_equal "the count at the panic" "$(annotate pbtest out/panic | marked target)" 77
}

test_stacks_and_waits_reach_the_console() {
	expect_exit 0 profbuf report --json --label panic "$shared/locked.log"
	jq -e 'any(.functions[]; .name == "do_nanosleep" and .inclusive.blocked_ns > 0) and
		any(.functions[]; .name == "vfs_write" and .inclusive.samples > 0)' stdout
}

test_a_panic_in_a_mark_loses_no_count() {
	crash marking
	expect_match console.log "Kernel panic - not syncing: pbtest: trapped"
	mv console.log "$shared/marking.log"
	expect_exit 0 profbuf extract -o out --label cut --label panic "$shared/marking.log"
	expect_hits target 55
	expect_calls pbtest_target 55
}
kernel_has KPROBES ||
	leave_out "the kernel has no kprobes" a_panic_in_a_mark_loses_no_count

test_a_lockup_during_a_read_loses_no_call() {
	crash hung
	mv console.log "$shared/hung.log"
	from_log hung
	expect_calls pbtest_target 66
}

test_two_boots_add_up_and_a_repeat_does_not() {
	cat "$shared"/{quiet,locked,quiet}.log >"$shared/both.log"
	from_log both
	expect_hits target $((1234 + 477))
	expect_calls pbtest_target $((1234 + 477))
}

run_tests "$@"
