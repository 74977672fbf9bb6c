#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "make demo-stream" runs.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

test_the_demo_has_coverage_from_a_guest_that_crashed() {
	local folder=${KERNEL%/*}

	expect_exit 0 "$root/Documentation/samples/fat/demo-stream.sh" "${folder##*/}" demo
	expect_match stdout 'Kernel panic'
	expect_match stdout '^namei_vfat\.c +[0-9]+ +[1-9][0-9]+ '
}

run_tests "$@"
