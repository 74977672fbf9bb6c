#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The instructions that a guest runs for the demo's workload, with fs/fat covered and not.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

# With instruction counting, a nanosecond that is not idle is an instruction.
in_guest() {
	for round in $(seq 0 "$1"); do
		for variant in plain default; do
			insmod "fat-$variant.ko"
			insmod "vfat-$variant.ko"
			read -r up idle </proc/uptime
			./workload.sh
			read -r up_after idle_after </proc/uptime
			rmmod vfat fat
			[ "$round" = 0 ] ||
				awk "BEGIN { print \"$variant\", 1000 * ($up_after - $up - $idle_after + $idle) }"
		done
	done
}

# add_fat VARIANT [WRAPPER...]
add_fat() {
	local name

	cp -R "$("$top/selftests/scripts/fetch-kernel.sh" "$version" source)/fs/fat" "$work/$1"
	"${@:2}" make -s -j"$(nproc)" -C "$kernel/build" M="$work/$1" \
		CONFIG_FAT_FS=m CONFIG_VFAT_FS=m CONFIG_MSDOS_FS= >&2
	for name in fat vfat; do
		cp "$work/$1/$name.ko" "$work/$name-$1.ko"
		guest_files+=(--file "$work/$name-$1.ko")
	done
}

rounds=${ROUNDS:-3}
use_kernel stock
add_fat plain
add_fat default profbuf build --coverage --
boot --icount --module loop --module nls_ascii --module nls_cp437 \
	--file "$top/Documentation/samples/fat/workload.sh"

profbuf extract --strict -o "$work/out" "$work/capture.pbuf"
exact "the count of mounts" "$(gcov --json-format --stdout "$work/out/gcda$work/default/inode.gcda" |
	jq '.files[].functions[] | select(.name == "fat_fill_super").execution_count')" $((2 * (rounds + 1)))
compare "Coverage of fs/fat, the demo's workload" instruction-counted "million instructions" \
	default "no counters" plain "at most 1.10"
