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

# tracefile_facts: sums a tracefile's records, and prints each count in a form that both lcov's
# dialects share. Branches are numbered by their order in the line.
tracefile_facts() {
	awk -F '[:,]' -v here="$PWD/" '
		$1 == "SF" { file = index($2, here) == 1 ? substr($2, length(here) + 1) : $2; split("", seen) }
		$1 == "DA" { sum[file " DA " $2] += $3 }
		$1 == "BRDA" { sum[file " BRDA " $2 " " seen[$2]++] += $5 }
		$1 == "FNDA" { sum[file " FN " $3] += $2 }
		$1 == "FNA" { sum[file " FN " $4] += $3 }
		$1 == "MCDC" { key = file " MCDC " $2 " " $3 " " $4 " " $6; sum[key] = sum[key] || $5 }
		END { for (key in sum) printf "%s %.0f\n", key, sum[key] }' | sort
}

# expect_export_equals_lcovs CAPTURE [LCOV_OPTION...]: for the sources in this folder; leaves ./ours
expect_export_equals_lcovs() {
	local out

	out=$(mktemp -d -p .)
	use_newest_judges
	profbuf extract -o "$out" "$1"
	expect_exit 0 lcov -q -c -d "$out/gcda" --branch-coverage --include "$PWD/*" -o theirs.info "${@:2}"
	profbuf export --strict --format lcov --root . "$1" | tracefile_facts >ours
	expect_match ours ' BRDA .* [1-9][0-9]*$'
	tracefile_facts <theirs.info | diff - ours
}
