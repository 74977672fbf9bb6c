#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Calls of an empty function with -finstrument-functions, into profbuf and into uftrace.

# shellcheck source=selftests/bench/native.sh
. selftests/bench/native.sh

calls=500000

# run_side PROGRAM-THREADS: prints the nanoseconds of a call.
run_side() {
	local threads=${1#*-} counted

	if [ "${1%-*}" = ours ]; then
		./ours "$threads" $calls capture >milliseconds
		counted=$(profbuf report --json --elf ours capture |
			jq 'select(.losses == []).functions[] | select(.name == "callee").calls')
	else
		rm -rf trace
		uftrace record --no-libcall --no-event -d trace ./peer "$threads" $calls >milliseconds
		counted=$(uftrace report -d trace -f call | awk '$2 == "callee" { print $1 }')
	fi
	exact "the count of calls" "$counted" $((threads * calls))
	awk "{ print \$1 * 1e6 / $calls }" milliseconds
}

# peak_memory CALLS: prints the KiB.
peak_memory() {
	/usr/bin/time -f %M -o peak ./ours 1 "$1" capture >/dev/null
	cat peak
}

build_mains -DWITH_TIMING
compile -finstrument-functions -c "$programs/calls.c"
link_program ours calls.o core/*.o
gcc -no-pie -pthread -o peer calls.o peer.o # uftrace preloads its hooks

measure 75 run_side {uftrace,ours}-1
pool {uftrace,ours}-1
compare "A timed call" native ns ours-1 "\`uftrace record\`" uftrace-1 "at most 0.35"

measure 5 peak_memory 10000 10000000
compare "Memory after 10,000,000 timed calls" native KiB 10000000 "after 10,000" 10000 "at most 1.1"
