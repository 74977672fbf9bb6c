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

run_tests "$@"
