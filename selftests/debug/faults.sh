#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Fails each allocation in turn, in the operations whose names begin with a word of OPERATIONS.

# shellcheck source=selftests/debug/lib.sh
source "$(dirname "$0")/lib.sh"

setup() {
	# On a busy host, a clock that follows real time leaves this kernel time for little but ticks.
	examine 3000 "./faults ${OPERATIONS-}" --icount --append 'acpi=off slub_debug=A,kmalloc-*'
}

test_each_fault_is_refused_or_counted() {
	expect_program_passes
}

run_tests "$@"
