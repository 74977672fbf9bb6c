#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh FOLDER SECONDS NAME...: runs FOLDER/NAME-fuzzer for each name in turn.
# What they learn stays in FOLDER/corpus, and the next run starts from it.

set -euo pipefail
seeds=$(realpath "$(dirname "$0")/seeds.sh")
cd "$1"
seconds=$2
shift 2

# Stacks of allocations are slow to record. Repeating a failed input shows them whole.
export ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=32

# fuzz NAME: one input gets 256 MiB at a time, and 20 s by the clock
fuzz() {
	local length=8192

	[ "$1" != dump ] || length=131072 # room for a program with the library
	mkdir -p "corpus/$1"
	/usr/bin/time -f 'cpu: %U %S' "./$1-fuzzer" -max_total_time="$seconds" -max_len=$length -entropic=0 \
		-timeout=20 -malloc_limit_mb=256 -rss_limit_mb=1024 -print_final_stats=1 \
		-artifact_prefix="./$1-" "corpus/$1" "seeds/$1" 2>"$1.log"
}

# summarise NAME
summarise() {
	awk -v name="$1" '
		/Loaded 1 PC tables/ { all = substr($6, 2) }
		$2 == "DONE" { runs = substr($1, 2); edges = $4 }
		$1 == "cpu:" { printf "%-7s clean: %d runs, %d of %d edges, %d s of CPU\n",
			name, runs, edges, all, $2 + $3 }' "$1.log"
}

"$seeds"
status=0
for name; do
	if fuzz "$name"; then
		summarise "$name"
	else
		grep -v '^#[0-9]' "$name.log" | tail -n 60
		echo "$name failed: in $PWD, ./$name-fuzzer with that input repeats it"
		status=1
	fi
done
exit "$status"
