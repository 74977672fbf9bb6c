#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Races everything for STRESS_SECONDS, by SEED.

# shellcheck source=selftests/debug/lib.sh
source "$(dirname "$0")/lib.sh"

setup() {
	local seconds=$((${STRESS_SECONDS:-60}))

	examine $((seconds + 900)) "SEED=$((${SEED:-1})) STRESS_SECONDS=$seconds ./stress"
}

test_counts_stay_exact() {
	expect_program_passes
}

run_tests "$@"
