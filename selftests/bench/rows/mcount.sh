#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Calls of an empty function that is compiled with -pg, into profbuf and into glibc.

# shellcheck source=selftests/bench/native.sh
. selftests/bench/native.sh

calls=5000000

# run_side PROGRAM-THREADS: prints the nanoseconds of a call.
run_side() {
	local program=${1%-*} threads=${1#*-}

	"./$program" "$threads" $calls capture | awk "{ print \$1 * 1e6 / $calls }"
	[ "$program" = ours ] || return 0
	profbuf extract --strict --elf ours -o out capture 2>log || die "$(cat log)"
	exact "the count of calls" "$(profiled_calls gprof callee out/{symbols.elf,gmon.out})" \
		$((threads * calls))
}

build_mains
compile -c -o plain.o "$programs/calls.c"
compile -pg -c "$programs/calls.c"
link_program plain plain.o peer.o
link_program glibc -pg calls.o peer.o
link_program ours calls.o core/*.o

measure 150 run_side {plain,glibc,ours}-1
pool {plain,glibc,ours}-1
derive ours-added 'a - b' {ours,plain}-1
derive glibc-added 'a - b' {glibc,plain}-1
compare "An arc through \`-pg\`, 1 thread, added time" native ns ours-added \
	"glibc's mcount" glibc-added "at most 0.5"

measure 75 run_side {glibc,ours}-2
pool {glibc,ours}-2
kept=$(profiled_calls gprof callee glibc gmon.out)
compare "A call with \`-pg\`, 2 threads" native ns ours-2 \
	"glibc's mcount, which lost $((100 - 50 * kept / calls))%" glibc-2 "at least 8"
