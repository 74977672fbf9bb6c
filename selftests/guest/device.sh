#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel tests, run as they are on a real machine.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

in_guest() {
	rmmod profbuf
	selftests/run.sh >out/ktap || true
}

setup() {
	boot --file "$kernel_out/selftests"
}

expect_pass() {
	grep -qE "^ok [0-9]+ $1\$" "$shared/ktap" || fail "$(grep -vE '^ *ok| (RUN|OK) ' "$shared/ktap")"
}

for source in "$root"/selftests/kernel/*.c; do
	name=$(basename "$source" .c)
	eval "test_$name() { expect_pass $name; }"
done

run_tests "$@"
