#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What --calls adds to a call, against ftrace's function tracer on the same functions.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

# Each has ftrace to itself, and so gets a trampoline of its own.
in_guest() {
	tracing=/sys/kernel/tracing
	insmod hot_plain.ko rounds=25000
	echo 'hot_step hot_mix' >$tracing/set_ftrace_filter
	for _ in $(seq "$1"); do
		echo "plain $(cat /proc/hot)"

		profbuf start --calls hot_plain >/dev/null
		echo "profbuf $(cat /proc/hot)"
		profbuf stop >/dev/null

		echo function >$tracing/current_tracer
		echo "ftrace $(cat /proc/hot)"
		awk '/^(entries|overrun):/ { n += $2 } END { print "traced", n }' \
			$tracing/per_cpu/cpu0/stats
		echo nop >$tracing/current_tracer
	done
}

use_kernel stock
add_module hot plain
boot --icount

profbuf extract --strict -o "$work/out" "$work/capture.pbuf"
calls=$(gprof --brief --flat-profile "$work/out/symbols.elf" "$work/out/gmon.out" |
	awk '$NF ~ /^hot_(step|mix)$/ { n += $4 } END { print n }')
exact "the count of calls" "$calls" $((rounds * 100000))
exact "the function tracer's count" "$(sort -u "$work/traced.series")" 100000

derive ours '(a - b) / 1e5' profbuf plain
derive theirs '(a - b) / 1e5' ftrace plain
compare "\`--calls\`, added to a call" instruction-counted instructions \
	ours "function tracer" theirs "at most 0.2"
