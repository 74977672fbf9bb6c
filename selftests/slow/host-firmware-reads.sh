#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Over 1,000 reads of firmware under load, on each kind of machine: dumps, marks and RAM dumps.

# shellcheck source=selftests/firmware/reads.sh
. "$(dirname "$0")/../firmware/reads.sh"

a_thousand_reads() {
	reads_are_right "$1" 334
	expect_judges_read_all
}

test_cortex_m0() {
	a_thousand_reads microbit
}

test_cortex_m3() {
	a_thousand_reads mps2
}

test_two_riscv_harts() {
	a_thousand_reads virt
}

run_tests "$@"
