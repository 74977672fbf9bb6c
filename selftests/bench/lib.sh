# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What a script in rows/ sources. It starts in the source tree, prints only lines of
# the table on standard output, and fails if a count is not exact.
#
# A series is a file $work/NAME.series with one number a round. measure fills some,
# and a row that takes its turns in a guest adds to them with record.

set -eEuo pipefail
shopt -s inherit_errexit
export LC_ALL=C

top=$PWD
bench=$top/selftests/bench
build=${PROFBUF_BUILD:-$top/build}
PATH=$build:$PATH

mkdir -p "$build/selftests/bench"
work=$(mktemp -d "$(realpath "${SCRATCH:-$build/selftests/bench}")/profbuf-bench.XXXXXX")

# A command that fails inside $(...) or <(...) ends only its subshell, so it leaves a file.
finish() {
	local status=$?

	[ ! -e "$work/failures" ] || { cat "$work/failures" >&2 && status=1; }
	rm -rf "$work"
	exit "$status"
}
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >>"$work/failures"' ERR
trap finish EXIT

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# exact WHAT GOT EXPECTED
exact() {
	[ "$2" = "$3" ] || die "$1 is $2, and should be $3"
}

# record SERIES NUMBER
record() {
	[[ $2 =~ ^-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?$ ]] || die "$1 measured '$2', which is no number"
	echo "$2" >>"$work/$1.series"
}

# measure ROUNDS FUNCTION SERIES...
#
# Runs "FUNCTION SERIES", which prints a number, for each in turn. The first round
# warms the caches and is not kept.
measure() {
	local rounds=${ROUNDS:-$1} run=$2 round series number

	shift 2
	for ((round = 0; round <= rounds; round++)); do
		for series; do
			number=$("$run" "$series")
			((round == 0)) || record "$series" "$number"
		done
	done
}

# pool SERIES...: deals many short runs out to five rounds, each of which keeps its median.
pool() {
	local series round

	for series; do
		mv "$work/$series.series" "$work/runs"
		for ((round = 0; round < 5; round++)); do
			sed -n "$((round + 1))~5p" "$work/runs" >"$work/dealt.series"
			[ ! -s "$work/dealt.series" ] || record "$series" "$(summary dealt | cut -d ' ' -f 1)"
		done
	done
}

# derive SERIES EXPRESSION A B: a new series, from each round's a and b.
derive() {
	paste "$work/$3.series" "$work/$4.series" |
		awk "{ a = \$1; b = \$2; printf \"%.9g\\n\", $2 }" >"$work/$1.series"
}

# summary SERIES: the median, the least and the greatest.
summary() {
	sort -g "$work/$1.series" | awk '{ v[NR] = $1 } END {
		if (!NR)
			exit 1
		printf "%.9g %s %s\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[1], v[NR]
	}'
}

# Three digits, but for zeros that only pad.
rounded() {
	awk -v n="$1" 'BEGIN { printf(n >= 100 ? "%.0f" : "%.3g", n) }'
}

median() {
	local all

	all=$(summary "$1")
	rounded "${all%% *}"
}

# print_line WORK HOW OURS THEIRS SERIES SUFFIX TARGET
print_line() {
	local all middle least most target=${7:+${7%%[0-9]*}} limit=${7##* } met=

	all=$(summary "$5")
	read -r middle least most <<<"$all"
	[[ $2 =~ ^(native|instruction-counted|emulated)$ ]] || die "'$2' is no way to measure"
	case $target in
	"at most ") met=$(awk "BEGIN { print ($middle <= $limit ? \"yes\" : \"NO\") }") ;;
	"at least ") met=$(awk "BEGIN { print ($middle >= $limit ? \"yes\" : \"NO\") }") ;;
	?*) die "'$7' is no target" ;;
	esac
	echo "| $1 | $2 | $3 | $4 | $(rounded "$middle")$6 |" \
		"$(rounded "$least") to $(rounded "$most") | ${7:+$7$6} | $met |"
}

# compare WORK HOW UNIT OURS PEER THEIRS TARGET
#
# Prints a line for the series OURS and THEIRS, which are costs in UNIT. HOW is native,
# instruction-counted or emulated. A TARGET of "at most N" bounds ours over theirs, and
# "at least N" how many times faster ours is. An empty one shows ours over theirs.
compare() {
	local ours theirs suffix=x

	ours=$(median "$4")
	theirs=$(median "$6")
	if [[ $7 == "at least "* ]]; then
		derive ratio 'b / a' "$4" "$6"
		suffix="x faster"
	else
		derive ratio 'a / b' "$4" "$6"
	fi
	print_line "$1" "$2" "$ours $3" "$5: $theirs $3" ratio "$suffix" "$7"
}

# figure WORK HOW UNIT SERIES TARGET: a line for a cost that has no peer.
figure() {
	local ours

	ours=$(median "$4")
	print_line "$1" "$2" "$ours $3" "" "$4" "" "$5"
}

# profiled_calls GPROF FUNCTION ELF GMON
profiled_calls() {
	"$1" --brief --flat-profile "$3" "$4" | awk -v name="$2" '$NF == name { print $4 }'
}
