# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that run one of this folder's programs on the debug kernel, and then ask
# that kernel's checkers what they saw. "profbuf vm" itself judges the kernel's log.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../modules/lib.sh"

# guest_leaks FILE: kmemleak reports what is five seconds old, and unchanged since its last scan.
guest_leaks() {
	echo scan >/sys/kernel/debug/kmemleak
	sleep 5
	echo scan >/sys/kernel/debug/kmemleak
	cat /sys/kernel/debug/kmemleak >"out/$1"
}

# Unloading profbuf leaves nothing to point at what it did not free.
guest_examine() {
	for name in pbatomic pbtimed pbpercpu pbvalued profbuf; do
		[ ! -d /sys/module/$name ] || rmmod $name
	done
	guest_leaks leaks
	echo lost >/sys/module/pbfault/parameters/leak
	guest_leaks planted
	cat /proc/lockdep_stats >out/lockdep
}

# examine SECONDS COMMAND [VM_OPTION...]: runs the shell's COMMAND among the programs and modules,
# and keeps what it printed beside the kernel's modules
examine() {
	eval "in_guest() {
		rmmod profbuf
		insmod debug/pbfault.ko
		insmod debug/profbuf.ko
		attempt program sh -c 'cd debug && $2'
		guest_examine
	}"
	boot_seconds=$1 boot --file "$kernel_out/debug" "${@:3}"
	cp program.txt "$kernel_out/$(basename "$0" .sh).txt"
}

expect_program_passes() {
	grep -qx 'status 0' "$shared/program.txt" || fail "$(tail -n 20 "$shared/program.txt")"
}

test_nothing_leaks() {
	expect_no_match "$shared/leaks" ^
	expect_match "$shared/planted" 'leak\+.*pbfault'
}

# It turns itself off when it runs out of room.
test_lockdep_watched_to_the_end() {
	expect_match "$shared/lockdep" 'debug_locks: +1$'
}
