#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Many recordings of one build take little more memory than a few, and give the same results
# as when they are all in memory.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"

setup() {
	gcc -O1 -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o boots \
		"$root/selftests/programs/boots.c" "$build/userspace/lib.a" -lz
}

boots() {
	"$shared/boots" "$@"
}

# peak COMMAND...: runs profbuf, which may find a part missing, and prints its peak memory in KiB
peak() {
	local status=0

	command time -q -f %M -o peak profbuf "$@" >stdout 2>stderr || status=$?
	[[ $status = [03] ]] || fail "profbuf $* gave status $status: $(tail -n 3 stderr)"
	cat peak
}

# stays_small COMMAND...: the file "many" has 1,200 recordings more than "few", of 5 KiB each
stays_small() {
	local few many

	few=$(peak "$@" few)
	many=$(peak "$@" many)
	((many - few < 1200 * 3)) || fail "profbuf $* grows from $few to $many KiB"
}

test_one_capture() {
	boots first 600 12 >few
	boots first 1800 12 >many
	stays_small extract -o out
	stays_small extract --split -o out
	stays_small report --json
	stays_small export --format pprof
	stays_small inspect
}

test_a_console_log() {
	boots --text plain 600 12 | sed 's/^/[    1.5] /' >few
	boots --text plain 1800 12 | sed 's/^/[    1.5] /' >many
	stays_small extract -o out
	gcov-dump -l out/gcda/src/part0.gcda >dump
	expect_match dump 'runs=1800,'
	expect_match dump ' 0: 360000 0 '
}

test_many_files_and_a_pipe() {
	local few many

	boots plain 600 12 >few
	few=$(peak extract -o out few)
	boots plain 1800 12 | split -l 100 -a 3 - piece
	many=$(peak extract -o out piece*)
	((many - few < 1200 * 3)) || fail "files take $many KiB, and a third of them $few"
	many=$(cat piece* piece* | peak extract -o piped)
	((many - few < 1200 * 3)) || fail "a pipe takes $many KiB, and a sixth of it $few"
	diff -r out piped
}

test_interleaved_recordings() {
	boots mixed 600 12 >few
	boots mixed 1800 12 >many
	stays_small extract -o out
}

# results FOLDER FILE...: what each command makes of the files
results() (
	local command words number=0

	mkdir "$1"
	cd "$1"
	for command in "extract -o totals" "extract --split -o split" "inspect --json" \
		"extract --build 6f --quiescent -o old" "report --json --diff one two" \
		"report --json --label two" "export --format "{json,pprof}; do
		read -ra words <<<"$command"
		number=$((number + 1))
		peak "${words[@]}" "${@:2}" >/dev/null
		mv stdout "stdout$number"
		sort stderr >"stderr$number"
	done
	rm peak stderr
)

# With no folder for a temporary file, every recording stays in memory.
test_results_are_those_of_memory() {
	boots first 400 12 >start
	boots later 400 12 >rest
	TMPDIR=$PWD/none results memory ../start ../rest
	mkdir spool
	TMPDIR=$PWD/spool results file ../start ../rest ../start
	diff -r memory file
	rmdir spool

	# Of each 8 recordings, one is of an older build, and one has only its first snapshot proven.
	gcov-dump -l file/totals/gcda/src/part0.gcda >dump
	expect_match dump 'runs=350,'
	expect_match dump " 0: $((50 * (6 * 400 + 200))) 0 "
}

test_a_full_disk() {
	boots plain 800 12 >many
	TMPDIR=$PWD expect_exit 1 prlimit --fsize=100000 profbuf extract -o out many
	expect_match stderr "temporary file in $PWD: File too large; make room, or set TMPDIR"
	[ ! -e out ]
}

run_tests "$@"
