#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Sends REQUESTS random ioctls, lines of text and netlink messages, by SEED.

# shellcheck source=selftests/debug/lib.sh
source "$(dirname "$0")/lib.sh"

setup() {
	examine 3000 "SEED=$((${SEED:-1})) REQUESTS=$((${REQUESTS:-3000})) ./requests"
}

test_each_request_is_carried_out_or_changes_nothing() {
	expect_program_passes
}

run_tests "$@"
