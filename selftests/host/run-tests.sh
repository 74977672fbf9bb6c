#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The test runner must never take a broken test for one that passed.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

# expect_totals SCRIPT STATUS TOTALS
expect_totals() {
	echo "$1" >case.sh
	PROFBUF_BUILD=$build expect_exit "$2" "$root/selftests/scripts/run-tests.sh" case.sh
	expect_equal "the last line for '$1'" "$(tail -n 1 stdout)" "$3"
}

test_counts_results() {
	expect_totals 'echo 1..2; echo ok 1 a; echo ok 2 b' 0 "2 passed, 0 failed"
	expect_totals 'echo 1..2; echo ok 1 a; echo "# why"; echo not ok 2 b' 1 "1 passed, 1 failed"
	expect_match stdout '# why'
}

test_fails_what_did_not_report() {
	expect_totals 'true' 1 "0 passed, 1 failed"
	expect_totals 'echo ok 1 a' 1 "1 passed, 1 failed"
	expect_totals 'echo 1..3; echo ok 1 a' 1 "1 passed, 2 failed"
	expect_totals 'echo 1..1; echo "ok 1 a # SKIP"' 1 "0 passed, 1 failed"
	expect_totals 'echo 1..1; echo ok 1 a; exit 9' 1 "1 passed, 1 failed"
}

# expect_harness STATUS TOTALS LINE...: of a script on ktap.sh. In it, "@" stands for "test_".
expect_harness() {
	expect_totals "$(printf '%s\n' "source '$root/selftests/ktap.sh'" "${@:3}" run_tests |
		sed 's/^\([^@]*\)@\([a-z]*()\)/\1test_\2/')" "$1" "$2"
}

# shellcheck disable=SC2016 # the inner script expands these
test_a_failed_command_fails_its_test() {
	local line

	expect_harness 0 "1 passed, 0 failed" '@a() { expect_equal x "$(true)" ""; }'
	for line in 'expect_equal x "$(false)" ""' 'expect_equal x "$(false | cat)" ""' \
		'expect_equal x "$(false; true)" ""' 'expect_equal x "$(echo "$(false)")" ""' \
		'expect_equal x "$(fail why 2>/dev/null)" ""' 'expect_equal x "$(<absent)" ""' \
		'local x=$(false)' 'for x in $(false); do :; done' '[[ $(false) != x ]]' \
		'diff <(false) <(true)' 'cat <<<"$(false)"' 'false | cat'; do
		expect_harness 1 "0 passed, 1 failed" "@a() { $line; true; }"
	done
	expect_harness 1 "0 passed, 1 failed" 'setup() { : "$(false)"; }' '@a() { true; }'
}

test_no_match_needs_the_file() {
	expect_harness 0 "1 passed, 0 failed" '@a() { echo a >f; expect_no_match f b; try_grep b f; }'
	expect_harness 1 "0 passed, 3 failed" '@a() { echo a >f; expect_no_match f a; }' \
		'@b() { expect_no_match absent a; }' '@c() { try_grep a absent; }'
}

test_no_test_is_dropped_in_silence() {
	expect_harness 1 "1 passed, 1 failed" '@a() { true; }' 'true || @b() { true; }'
	expect_match stdout 'a condition dropped this test'
	expect_harness 1 "0 passed, 1 failed" '@a() { false; }' '@a() { true; }'
	expect_harness 0 "1 passed, 0 failed" '@a() { true; }' '@b() { false; }' 'leave_out "no reason" b'
	expect_match stdout 'left out: b: no reason$'
}

run_tests "$@"
