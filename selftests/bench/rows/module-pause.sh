#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How long a consistent snapshot stops the machine, against a memcpy() of its counters.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

in_guest() {
	for variant in atomic percpu; do
		insmod "many_$variant.ko"
		counters=$(profbuf status --json | awk '/"counters"/ { n = $2 + 0 } END { print n }')
		echo "counters $counters"
		insmod pause_plain.ko bytes=$((counters * 8))
		for _ in $(seq "$1"); do
			cat /dev/profbuf >/dev/null
			read -r pause empty copy </proc/pause
			echo "$variant $((pause - empty))"
			echo "$variant-memcpy $copy"
		done
		rmmod pause_plain "many_$variant"
	done
}

use_kernel stock
add_module pause plain
add_module many atomic
add_module many percpu
boot --icount

counters=$(sort -u "$work/counters.series")
((counters >= 100000)) || die "the module has only $counters counters"
compare "Pause of a snapshot, $counters counters" instruction-counted instructions \
	atomic memcpy atomic-memcpy "at most 3"
compare "The same with \`--per-cpu\`, 1 CPU" instruction-counted instructions \
	percpu memcpy percpu-memcpy ""
