#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "make demo-pgo" runs.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

test_fat_is_trained_rebuilt_and_run() {
	local folder=${KERNEL%/*}

	expect_exit 0 "$root/Documentation/samples/fat/demo-pgo.sh" "${folder##*/}" demo
	expect_no_match stderr 'missing-profile|coverage-mismatch'
	expect_match stdout '^[1-9][0-9]+ functions had their counts read'
	expect_match stdout '^  fat_alloc_clusters => fat32_ent_get$'
	expect_match stdout '^optimised +[1-9][0-9]+ +[-+][0-9.]+%'
}

run_tests "$@"
