#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each arc names the function that really made the call, or none, whatever tail calls there are.
# The judge for Debian's own fat.ko and vfat.ko is their disassembly.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

guest_tails() {
	profbuf reset
	insmod "$1.ko"
	echo 1 >/sys/module/pbtails/parameters/run
	echo 1 >/sys/kernel/pbtails
	rmmod pbtails
	keep "$1"
}

in_guest() {
	profbuf start --calls fat vfat pbtails
	sh workload.sh
	rmmod vfat fat # which waits for RCU to free the inodes
	keep fat
	guest_tails pbtails
	guest_tails stripped

	profbuf reset
	profbuf start --calls --functions write_null
	echo >/dev/null
	keep built_in
}

setup() {
	local tails=$kernel_out/pbcalls/pbtails.ko

	"${CROSS_COMPILE-}strip" -N left -N right -o stripped.ko "$tails"
	# To fill the volume takes most of the demo's time.
	sed /filler/d "$root/Documentation/samples/fat/workload.sh" >workload.sh
	boot --module vfat --module loop --module nls_ascii --module nls_cp437 \
		--file workload.sh --file "$tails" --file stripped.ko
}

# arcs NAME: lines of caller, callee and count, summed over the caller's sites
arcs() {
	profbuf export --strict --format json "$shared/$1.pbuf" | jq -r '.arcs |
		group_by([.caller, .callee])[] | "\(.[0].caller) \(.[0].callee) \(map(.calls) | add)"' |
		sed -E 's/@[^ ]*//g'
}

# disassemble MODULE...: of the kernel's own
disassemble() {
	local name file

	for name; do
		file=$(find "${KERNEL%/*}/modules/" -name "$name.ko*")
		xz -dcf "$file" >"$name.ko"
		"${CROSS_COMPILE-}objdump" -tsr "$name.ko"
		"${CROSS_COMPILE-}objdump" -dr --no-show-raw-insn "$name.ko"
	done
}

test_tail_call_is_credited_to_the_function_that_made_it() {
	extract pbtails
	expect_callers outer run=2
	expect_callers middle outer=2
	expect_callers inner middle=2
	expect_callers left either=3
}

test_tail_call_in_a_function_called_through_a_pointer() {
	extract pbtails
	expect_callers method run=4
	expect_callers helper method=4
}

test_tail_call_through_a_pointer() {
	extract pbtails
	expect_callers handler dispatch=7
	expect_callers forward run=8
}

test_caller_is_unknown_where_two_are_possible() {
	extract pbtails
	expect_callers joined '<unknown>=6'
	expect_callers wrapped '<unknown>=10'
	expect_callers forwarded '<unknown>=8'
}

test_cycle_of_tail_calls_is_not_charged_to_its_first_caller() {
	expect_equal "the arcs" "$(arcs pbtails | grep -E ' p[io]ng ' | paste -sd ,)" \
		"<unknown> ping 12,ping pong 11"
}

# To kallsyms, left() and right() are now one with the function before them.
test_functions_without_symbols_are_told_apart() {
	profbuf extract -o out "$shared/stripped.pbuf" # ftrace may refuse those two
	expect_callers joined '<unknown>=6'
	expect_callers inner middle=2
}

# With other names, no function in the file says where the loader put its section.
test_sections_of_a_module_are_placed_without_names() {
	local name elves=()

	disassemble fat vfat >/dev/null
	for name in fat vfat; do
		"${CROSS_COMPILE-}objcopy" --prefix-symbols=other_ "$name.ko"
		elves+=(--elf "$name.ko")
	done
	profbuf export --format json "$shared/fat.pbuf" |
		jq -r '.functions[] | select(.image // "" | endswith("fat")) |
			"\(.image) \(.section) \(.offset) \(.size)"' >expected
	profbuf export --format json "${elves[@]}" "$shared/fat.pbuf" |
		jq -r '.functions[] | select(.name | startswith("other_")) |
			"\(.image) \(.section) \(.offset) \(.size)"' | diff expected -
	[ "$(wc -l <expected)" -gt 50 ]
}

test_no_arc_of_fat_names_a_caller_that_never_makes_the_call() {
	arcs fat >seen
	disassemble fat vfat >code
	awk -f "$root/selftests/modules/judge-arcs.awk" code seen >verdicts
	expect_no_match verdicts ^wrong
	[ "$(grep -c ^right verdicts)" -gt 120 ]
	[ "$(try_grep -c ^unknown verdicts)" -lt 10 ]
}

test_fat_keeps_its_callers_in_the_kernel() {
	extract fat
	expect_callers vfat_mkdir vfs_mkdir=3
}

test_built_in_function_keeps_a_caller_that_uses_a_pointer() {
	extract built_in
	expect_callers write_null vfs_write=1
}

# kernfs calls sysfs_kf_write(), and two jumps through pointers may follow.
test_sysfs_method_is_not_called_by_kernfs_itself() {
	arcs pbtails | grep ' pbtails_store ' >storing
	expect_match storing '^(kobj_attr_store|<unknown>) pbtails_store 1$'
}

# RCU calls i_callback(), which may then jump through a second pointer.
test_fat_is_not_called_by_rcu_itself() {
	arcs fat | grep ' fat_free_inode ' >freeing
	expect_no_match freeing '^(i_callback|<unknown>) ' -v
}

run_tests "$@"
