#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf.ko links on architectures that the tests do not boot.

# shellcheck source=selftests/modules/compile.sh
source "$(dirname "$0")/../modules/compile.sh"

test_powerpc() {
	expect_clean_build 6.12-ppc64el
}

test_riscv() {
	expect_clean_build 6.12-riscv64
}

run_tests "$@"
