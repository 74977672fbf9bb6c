#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Reading 1,200 objects from /dev/profbuf, against the same from gcov's debugfs.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

in_guest() {
	insmod many_atomic.ko
	insmod many_gcov.ko
	for _ in $(seq "$1"); do
		./read_all /dev/profbuf | awk '{ print "profbuf", $1 / 1e6 }'
		./read_all /sys/kernel/debug/gcov | awk '{ print "gcov", $1 / 1e6; print "files", $2 }'
	done
}

use_kernel small
add_module many atomic
add_module many gcov
boot --icount --file "$build/selftests/bench/read_all"

# The copies have no .gcno, which extract warns of.
profbuf extract -o "$work/out" "$work/capture.pbuf" &>"$work/log" || die "$(tail "$work/log")"
exact "the number of objects" "$(find "$work/out" -name '*.gcda' | wc -l)" 1200
exact "the number of gcov's files" "$(sort -u "$work/files.series")" 1200
compare "Reading 1,200 objects on the target" instruction-counted "million instructions" \
	profbuf "gcov's debugfs" gcov "at least 5"
