#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The longest that a snapshot holds off another task, against one that stops the machine.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

# Only counters that have changed make a snapshot stop the machine, so each round loads anew.
in_guest() {
	insmod pause_plain.ko
	for variant in default noplugin; do
		for _ in $(seq "$1"); do
			insmod "many_$variant.ko"
			sleep 2 # the kernel's own work after a load would hold the task off too
			echo "$variant $(cat /proc/pause)"
			profbuf status --json | awk -v name="$variant" '
				/"counters"/ { n = $2 + 0 } END { print name "-counters", n }'
			rmmod "many_$variant"
		done
		profbuf reset
	done
}

use_kernel stock
add_module pause plain
add_module many default
add_module many noplugin
boot --icount

counters=$(median default-counters)
((counters >= 100000)) || die "the module has only $counters counters"
compare "Longest that a snapshot of $counters counters holds off a task" instruction-counted \
	instructions default "stopping the machine for $(median noplugin-counters)" noplugin "at most 0.1"
