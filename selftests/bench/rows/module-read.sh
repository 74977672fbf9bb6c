#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Reading 1,200 objects from /dev/profbuf, against the same from gcov's debugfs.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

in_guest() {
	insmod many_default.ko
	insmod many_gcov.ko
	for _ in $(seq "$1"); do
		./read_all /dev/profbuf | awk '{ print "profbuf", $1 / 1e6 }'
		./read_all /sys/kernel/debug/gcov | awk '{ print "gcov", $1 / 1e6; print "files", $2 }'
	done
}

use_kernel small
add_module many default
add_module many gcov
boot --icount --file "$build/selftests/bench/read_all"

exact "the number of objects" "$(profbuf inspect --json "$work/capture.pbuf" | jq '.objects | length')" 1200
exact "the number of gcov's files" "$(sort -u "$work/files.series")" 1200
compare "Reading 1,200 objects on the target" instruction-counted "million instructions" \
	profbuf "gcov's debugfs" gcov "at least 5"
