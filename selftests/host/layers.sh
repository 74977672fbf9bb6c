#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The lint check of includes refuses each way of breaking the layers.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

# expect_refused FILE HEADER REGEX: once FILE includes HEADER, in a copy of the headers
expect_refused() {
	(cd "$root" && find include module userspace -name '*.h' -exec cp --parents -t "$OLDPWD" {} +)
	"$root/selftests/scripts/check-layers.sh" .
	mkdir -p "${1%/*}"
	echo "#include \"$2\"" >>"$1"
	expect_exit 1 "$root/selftests/scripts/check-layers.sh" .
	expect_match stderr "$3"
}

test_an_include_may_not_point_upwards() {
	expect_refused userspace/lib/format/gcov.h lib/profile/profile.h 'gcov.h includes .* higher layer'
}

test_a_kind_may_not_include_another() {
	expect_refused module/linux/new/new.c coverage/coverage.h 'new.c includes .* another folder'
}

test_headers_may_not_include_each_other() {
	expect_refused module/linux/recording.h kind.h 'contains a loop'
}

test_a_new_folder_of_the_tool_needs_a_layer() {
	expect_refused userspace/lib/new/new.c lib/base/base.h 'no layer has this folder'
}

run_tests "$@"
