#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual's tutorial for drivers. The runner has done what its first block of commands
# does: the tool is on PATH, and KERNEL and KDIR are set.

# shellcheck source=selftests/tutorial.sh
source "$(dirname "$0")/../tutorial.sh"

: "${KERNEL:?is the image to boot}" "${KDIR:?holds its headers}"

test_commands_print_what_the_page_shows() {
	follow tutorial-driver.md
	test -s html/index.html
}

test_the_page_quotes_the_sample() {
	expect_quoted driver/test.sh "$(blocks tutorial-driver.md sh | sed -n '/^sum=/,$p')"
}

run_tests "$@"
