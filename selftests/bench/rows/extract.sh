#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# extract against cp -r of its output, and against itself at ten times the size.

# In memory, no wait for a disk hides extract's own cost. It needs about 2 GiB there.
SCRATCH=${SCRATCH:-/dev/shm}
# shellcheck source=selftests/bench/lib.sh
. selftests/bench/lib.sh

declare -A objects=([small]=10000 [large]=100000) sums
cd "$work"

# timed COMMAND...: prints its milliseconds, and leaves its peak KiB in ./peak.
timed() {
	local start=${EPOCHREALTIME/./}

	command time -f %M -o peak "$@" 2>log || die "$(cat log)"
	echo $(((${EPOCHREALTIME/./} - start) / 1000))
}

run_side() {
	rm -rf "$1.out"
	sync -f .
	if [ "$1" = copy ]; then
		timed cp -r small.out copy.out
	else
		timed profbuf extract --strict -o "$1.out" "$1/capture"
		((round == 0)) || record "$1-memory" "$(awk '{ print $1 / 1024 }' peak)"
	fi
}

# check SIZE: what gcov-dump reads in the last output.
check() {
	exact "the number of files" "$(find "$1.out/gcda" -type f | wc -l)" $((2 * objects[$1]))
	exact "the sum of the counters" "$(find "$1.out/gcda" -name '*.gcda' -exec gcov-dump -l {} + |
		awk '$2 == "0:" || $2 == "8:" { for (i = 3; i <= NF; i++) sum += $i }
			END { printf "%.0f", sum }')" "${sums[$1]}"
}

for size in small large; do
	sums[$size]=$("$build/selftests/bench/objects" "$work/$size" "${objects[$size]}")
done

title="\`extract\`, 10,000 objects and 1,000,000 counters, on $(findmnt -nfo FSTYPE -T .)"
measure 3 run_side small copy large
check small
check large
compare "$title" native ms small "\`cp -r\` of its output" copy "at most 2"
compare "\`extract\` at ten times the size, time" native ms large "the first size" small "at most 12"
compare "\`extract\` at ten times the size, peak memory" native MiB large-memory \
	"the first size" small-memory "at most 12"
