#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual's tutorial for firmware, and the comparison that both tutorials' tests rely on.

# shellcheck source=selftests/tutorial.sh
source "$(dirname "$0")/../tutorial.sh"

test_commands_print_what_the_page_shows() {
	follow tutorial-firmware.md
	test -s out/gmon.out
	test -s out-cmake/gmon.out
	expect_no_match board.ld profbuf
}

test_the_page_quotes_the_sample() {
	expect_quoted bare-metal/Makefile "$(blocks tutorial-firmware.md make)"
	expect_quoted bare-metal/CMakeLists.txt "$(blocks tutorial-firmware.md cmake)"
	expect_quoted bare-metal/main.c "$(blocks tutorial-firmware.md c)"
}

# compare COMMAND SHOWN: reports a difference by its status, and does not fail the test
compare() {
	(failure_file='' TMPDIR=$PWD expect_output "$@")
}

test_other_output_or_a_failed_command_is_noticed() {
	expect_exit 0 compare 'seq 9 12' $'...\n1...\n11\n...\n12\n...\n'
	expect_exit 1 compare 'seq 9 12' $'9\n10\n11\n'
	expect_exit 1 compare 'seq 9 12' $'...\n2\n'
	expect_exit 1 compare 'seq 9 12' $'9...\n12\n'
	expect_exit 1 compare 'echo 1x5' $'1.5\n'
	expect_exit 1 compare 'echo 1' ''
	expect_exit 1 compare false ''
}

run_tests "$@"
