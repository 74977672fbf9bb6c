# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # ktap.sh sets root
#
# The newest lcov, genhtml and gcovr, which refuse data that older releases let through.

# Puts them first on PATH. lcov would also read the user's settings.
# shellcheck disable=SC2317 # the tests call the two functions that it defines
use_newest_judges() {
	local folder

	folder=$("$root/selftests/scripts/fetch-judges.sh")
	PATH=$folder:$PATH
	lcov() { HOME=$PWD command lcov "$@"; }
	genhtml() { HOME=$PWD command genhtml "$@"; }
}

# lcov 2 says this of a line that ran and has several blocks, of which one did not. GCC's own
# runtime gets it too, for a label that several jumps lead to, and the count is right.
# shellcheck disable=SC2034 # for the scripts that source this
partial_line_warning='unexecuted block on non-branch line|to suppress this warning|1 warning message:'

# expect_silence COMMAND...: it succeeds, with no complaint but that one
expect_silence() {
	expect_exit 0 "$@"
	expect_equal "what $1 complained of" "$(sed -E "/$partial_line_warning/d" stderr)" ""
}

# expect_lcov_accepts FOLDER [--branch-coverage] [LCOV_OPTION...]: leaves ./cov.info
#
# lcov checks little while it captures. genhtml checks the rest.
expect_lcov_accepts() {
	local html_options=()

	[ "${2-}" != --branch-coverage ] || html_options=("$2")
	expect_silence lcov -c -d "$1" -o cov.info "${@:2}"
	expect_silence genhtml -o html cov.info "${html_options[@]}"
}
