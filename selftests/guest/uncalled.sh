#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Function coverage from calls alone, of Debian's own fat.ko and vfat.ko. The judges are ftrace's
# list of the functions that it can hook, and its count of each one's calls.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

guest_start_over() {
	profbuf stop
	profbuf reset
}

guest_use_volume() {
	mount -t vfat -o loop /tmp/image /mnt
	mkdir /mnt/folder
	echo text >"/mnt/folder/A long name.txt"
	mv /mnt/folder /mnt/other
	rm -r /mnt/other
	umount /mnt
}

guest_fat() {
	local tracing=/tmp/tracing

	truncate -s 36M /tmp/image
	mkdosfs /tmp/image >/dev/null
	mkdir $tracing
	mount -t tracefs none $tracing
	grep -E '\[v?fat\]' $tracing/available_filter_functions >out/hookable
	echo ':mod:fat' >$tracing/set_ftrace_filter
	echo ':mod:vfat' >>$tracing/set_ftrace_filter
	echo 1 >$tracing/options/sym-addr
	echo function >$tracing/current_tracer

	profbuf start --calls fat vfat
	keep idle
	profbuf mark nothing
	guest_use_volume
	profbuf mark volume
	# RCU frees the inodes a little later, and both tools must see that.
	until grep -q fat_free_inode $tracing/trace; do
		sleep 0.1
	done
	keep fat
	cat $tracing/trace >out/trace
	echo nop >$tracing/current_tracer
}

in_guest() {
	guest_fat

	guest_start_over
	profbuf start --samples vfat
	attempt refused profbuf start --calls fat --functions 'no_such_function*'
	profbuf start --calls pbtest
	insmod plain.ko
	act calls 1
	keep loaded
	profbuf reset
	act calls 1
	keep reset
	rmmod pbtest

	profbuf reset
	insmod counted.ko
	act calls 1
	keep counted
	rmmod pbtest

	profbuf reset
	insmod stripped.ko
	grep '\[pbtest\]' /tmp/tracing/available_filter_functions >out/stripped
	act calls 1
	keep stripped

	rmmod pbtest profbuf
	insmod /lib/modules/profbuf.ko slots=16
	insmod pbsites.ko
	profbuf start --calls pbsites
	echo 1 >/sys/module/pbsites/parameters/burst
	keep dropped
}

setup() {
	cp "$pbtest_plain/pbtest.ko" plain.ko
	cp "$pbtest_coverage/pbtest.ko" counted.ko
	"${CROSS_COMPILE-}strip" --strip-unneeded -o stripped.ko plain.ko
	boot --module vfat --module loop --module nls_ascii --module nls_cp437 --file plain.ko \
		--file counted.ko --file stripped.ko --file "$kernel_out/pbcalls/pbsites.ko"
}

# called CAPTURE FILTER [OPTION...]: a part of the report's call_coverage, by jq
called() {
	profbuf report --json "${@:3}" "$shared/$1.pbuf" | jq -r ".call_coverage | $2"
}

# Each line's first word, without what follows a dot or a plus.
source_names() {
	sed -E 's/[ .+].*//' | sort -u
}

missed() {
	called "$1" ".images[] | select(.name == \"$2\").missed[]" "${@:3}"
}

hookable() {
	grep -F "[$1]" "$shared/hookable" | grep -v __ftrace_invalid_address | source_names
}

# The name and the address of each function in the function tracer's log.
traced() {
	sed -nE 's/.*: ([^ ]+) <([0-9a-f]+)> <-.*/\1 \2/p' "$shared/trace" | sort -u
}

# Of several static functions that have one name, it is enough that one is missed.
untraced() {
	comm -23 <(hookable "$1") <(traced | source_names)
	comm -23 <(grep -F "[$1]" "$shared/hookable" | cut -d ' ' -f 1 | sort | uniq -D) \
		<(traced | cut -d ' ' -f 1 | sort)
}

test_unused_module_lists_all_that_ftrace_can_hook() {
	local image

	for image in fat vfat; do
		missed idle "$image" | source_names | diff <(hookable "$image") -
	done
	expect_equal "the functions called" "$(called idle .hit)" 0
	[ "$(called idle .total)" -gt 100 ]
}

test_missed_functions_are_those_that_the_tracer_never_saw() {
	local image

	expect_match "$shared/trace" 'entries-in-buffer/entries-written: ([0-9]+)/\1 '
	for image in fat vfat; do
		missed fat "$image" --strict | source_names | diff <(untraced "$image" | source_names) -
	done
	expect_equal "how many of the two init_once() are missed" \
		"$(missed fat fat | try_grep -c '^init_once+0x')" $((2 - $(traced | grep -c '^init_once ')))
	expect_equal "the total" "$(called fat .total)" "$(called idle .total)"
	expect_equal "the sum" "$(called fat '.hit + ([.images[].missed[]] | length)')" "$(called fat .total)"
	[ "$(called fat .hit)" -gt 40 ]
}

test_copies_count_as_their_function() {
	expect_match "$shared/hookable" '\.(isra|constprop|part)\.'
	called idle '.images[].missed[]' >names
	expect_no_match <(grep -vF -e .part. -e + names) '\.'
	expect_equal "repeated names" "$(called idle '.images[].missed | length - (unique | length)' | sort -u)" 0
}

test_report_shows_the_share_and_the_names() {
	profbuf report --all "$shared/fat.pbuf" >text
	expect_match text "^ +$(called fat '"\(.hit)/\(.total)"') +[0-9.]+%  \(all\)$"
	expect_match text '^ +[0-9,]+  fat_generic_ioctl \(fat\)$'
	profbuf report --function fat_mirror_bhs "$shared/fat.pbuf" >one
	expect_no_match one 'never called'
}

test_threshold() {
	local percent

	percent=$(called fat '100 * .hit / .total | floor')
	expect_exit 0 profbuf report --fail-under-functions "$percent" "$shared/fat.pbuf"
	expect_exit 4 profbuf report --fail-under-functions $((percent + 1)) "$shared/fat.pbuf"
	expect_match stderr "$(called fat '"\(.hit) of \(.total)"') functions ran"
	expect_exit 4 profbuf report --fail-under 1 "$shared/fat.pbuf"
}

test_label_and_image_choose() {
	expect_equal "the images" "$(called fat '.images[].name' --image vfat)" vfat
	expect_equal "vfat under a label" "$(missed fat vfat --label volume)" "$(missed fat vfat)"
	expect_equal "the result with no call" "$(called fat '"\(.total) \(.unknown)"' --label nothing)" \
		'0 ["fat","vfat"]'
}

test_module_whose_calls_are_off_is_not_listed() {
	expect_match "$shared/refused.txt" '^status 1'
	expect_equal "the images" "$(called loaded '.images[].name, .unknown[]')" pbtest
}

test_init_function_counts_only_if_the_load_was_recorded() {
	expect_equal "the total" "$(called loaded .total)" $(($(called reset .total) + 1))
	expect_equal "the missed functions" "$(missed reset pbtest)" "$(missed loaded pbtest)"
	expect_no_match <(missed reset pbtest) 'init|exit|pbtest_target'
	expect_match <(missed reset pbtest) '^burn_most$'
}

test_counters_win() {
	profbuf report --json "$shared/counted.pbuf" |
		jq -e '.coverage.functions.total > 0 and .totals.calls > 0 and .call_coverage.total == 0'
}

# Some kernels refuse the nameless functions, and others hook them.
test_stripped_module() {
	if [ "$(status_of stripped '[.images[].unhooked] | add')" != 0 ]; then
		expect_equal "the result" "$(called stripped '"\(.total) \(.unknown[])"')" "0 pbtest"
		return
	fi
	expect_equal "the total, with the init function" "$(called stripped .total)" \
		$(($(wc -l <"$shared/stripped") + 1))
	expect_match <(missed stripped pbtest) '^pbtest\+0x'
	missed stripped pbtest --elf "$shared/plain.ko" | diff <(missed loaded pbtest) -
}

test_nothing_is_listed_once_calls_are_dropped() {
	[ "$(status_of dropped .dropped.calls)" -gt 0 ]
	expect_equal "the result" "$(called dropped '"\(.total) \(.images) \(.unknown[])"')" "0 [] pbsites"
	expect_exit 4 profbuf report --fail-under-functions 0 "$shared/dropped.pbuf"
	expect_match stdout 'unknown  pbsites'
	expect_match stderr 'leaves out the functions of pbsites'
}

# In a frame, the second byte is the type, and 7 is ARCS.
test_nothing_is_listed_once_records_are_lost() {
	LC_ALL=C grep -avP '^\xfb\x10\x07' "$shared/fat.pbuf" >damaged.pbuf
	expect_exit 3 profbuf report --json damaged.pbuf
	jq -e '.call_coverage | .total == 0 and .unknown == ["fat", "vfat"]' stdout
}

run_tests "$@"
